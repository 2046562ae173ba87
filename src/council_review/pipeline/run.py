"""One run: plan it without a call, then hear it, decline it or forecast it."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from council_review.core.data import counted
from council_review.core.forecast import Expected, Forecast
from council_review.core.ledger import Event, Ledger
from council_review.core.outcome import WORST_FIRST, Outcome, Report, Usage, worst
from council_review.core.ports import OnProgress, Progress
from council_review.core.review import Review, SeatLine
from council_review.models.catalog import short_name
from council_review.models.vendors import NoKeyError, Vendors
from council_review.pipeline import researching
from council_review.pipeline.case import Case, Petition, seat, weigh
from council_review.pipeline.docket import Docket, beside, close_departed, printable
from council_review.pipeline.limits import estimate, refusal
from council_review.pipeline.sitting import Result, hear_all, standing, unheard
from council_review.repo.checkout import Tracked
from council_review.repo.context import within_budget
from council_review.repo.memory import Memory
from council_review.repo.personas import Personas
from council_review.settings.settings import Settings


class Run:
    def __init__(
        self,
        docket: Docket,
        settings: Settings,
        personas: Personas,
        vendors: Vendors,
        petition: Petition,
        *,
        now: datetime | None = None,
    ) -> None:
        """Makes no call and needs no key. Raises `UsageError` for a council that cannot be seated."""
        self._started = time.monotonic()
        self._now = now or datetime.now(UTC)
        self._docket = docket
        self._config = settings.config
        self._vendors = vendors
        self._petition = petition
        self._files = docket.files and Tracked(docket.files, self._config.exclude)
        self._memory = Memory(docket.accepted, docket.files, self._config)
        seated = [
            seat(key, document, docket.ledger.entries.get(key), settings.policy_for(document.path), personas, vendors)
            for key, document in docket.subjects.items()
        ]
        max_bytes = self._config.max_document_kb * 1024
        self.cases = [weigh(case, petition, max_bytes) for case in seated]
        # Context can only add to the cost, and gathering it for a run that is far too large takes long.
        if not refusal(self.cases, self._config):
            self.cases = [self._with_context(case) for case in self.cases]
        self.refusal = refusal(self.cases, self._config)
        """The limit that the run is over, if any."""

    @property
    def needs_model(self) -> bool:
        return any(case.needs_model for case in self.cases)

    def missing_key(self) -> str:
        """What to set before the run can call. Empty if nothing is missing."""
        try:
            self._vendors.require(model for case in self.cases for model in case.models)
        except NoKeyError as error:
            return str(error)
        return ""

    def hear(self, progress: OnProgress = lambda _: None) -> tuple[Report, Ledger]:
        """The report, and the ledger to store. A model's failure is an `error` report, never an exception."""
        if self.refusal:
            return self.decline("waiting", self.refusal)
        if message := self.missing_key():
            return self.decline("error", message)
        paid = [case for case in self.cases if case.needs_model]
        for case in paid:
            progress(Progress(f"{case.document.path}: {_announcement(case)}"))
        heard, usage = hear_all(paid, self._vendors, self._config, self._now.date().isoformat(), progress)
        return self._conclude([heard.get(case.key) or standing(case) for case in self.cases], usage)

    def decline(self, outcome: Outcome, message: str) -> tuple[Report, Ledger]:
        """Make no call. Standing verdicts are still given, and whatever needs a model gets `outcome`."""
        results = [unheard(case, message) if case.needs_model else standing(case) for case in self.cases]
        report, ledger = self._conclude(results, Usage())
        if self.needs_model:
            others = worst([review for review in report.reviews if review.error != message])
            report = report.but(outcome=min(outcome, others, key=WORST_FIRST.index), message=message)
        return report, ledger

    def forecast(self) -> Forecast:
        subjects = tuple(_expected(case) for case in self.cases)
        models = (model for case in self.cases for model in case.models)
        notes = [note for case in self.cases for note in case.notes]
        return Forecast(
            subjects=subjects,
            destinations={short_name(model): self._vendors.destination(model) for model in models},
            usage=sum((subject.usage for subject in subjects), Usage()),
            skipped=self._docket.skipped,
            notes=tuple(dict.fromkeys((*self._docket.notes, *notes, *(r.error for r in self._docket.unreadable)))),
            refusal=self.refusal,
        )

    def _with_context(self, case: Case) -> Case:
        if not case.needs_model:
            return case
        config, subjects = self._config, list(self._docket.subjects.values())
        items, notes = beside(case.document, subjects, self._docket.context), list(case.notes)
        if config.memory and config.context_tokens:
            recalled = self._memory.recall(case.document, case.scope, subjects)
            items += recalled.items
            notes += [
                f"{printable(path)} looks like it holds a secret, so it was not sent." for path in recalled.withheld
            ]
        context, use = within_budget((replace(i, path=printable(i.path)) for i in items), config.context_tokens)
        files = researching.files_for(case, self._files)
        return replace(case, context=context, context_use=use, notes=tuple(notes), files=files)

    def _conclude(self, results: Sequence[Result], usage: Usage) -> tuple[Report, Ledger]:
        docket, at = self._docket, self._now.isoformat(timespec="seconds")
        ledger, departures = close_departed(docket, at) if docket.base else (docket.ledger, [])
        reviews = []
        for case, result in zip(self.cases, results, strict=True):
            review, entry = result.review, result.entry
            if result.advanced:
                review, ledger = self._enter(case, review, ledger, at)
                entry = entry.but(review=review.but(replies=()))
            ledger = ledger.but(entries={**ledger.entries, case.key: entry})
            reviews.append(review.but(notes=case.notes))
        reviews += docket.unreadable
        report = Report(
            outcome=worst(reviews),
            message=" ".join(dict.fromkeys(review.error for review in reviews if review.error)),
            commit=docket.commit,
            base=docket.base,
            reviews=tuple(reviews),
            skipped=docket.skipped,
            notes=(*docket.notes, *departures),
            usage=usage,
            seconds=round(time.monotonic() - self._started, 2),
            fail_on=self._config.fail_on,
            on_error=self._config.on_error,
        )
        return report, ledger.but(latest=tuple(docket.subjects))

    def _enter(self, case: Case, review: Review, ledger: Ledger, at: str) -> tuple[Review, Ledger]:
        """Number the new blockers, date the closed ones, and add the run to the history."""
        commit, next_id, blockers = self._docket.commit, ledger.next_id, []
        for blocker in review.blockers:
            if not blocker.id:
                blocker, next_id = blocker.but(id=f"B{next_id}", raised_at=commit, raised_on=review.digest), next_id + 1
            blockers.append(blocker if blocker.state == "open" or blocker.closed_at else blocker.but(closed_at=commit))
        caveats = filter(None, (*review.caveats, *map(self._vendors.caveat, case.models), *researching.caveats(case)))
        review = review.but(blockers=tuple(blockers), caveats=tuple(dict.fromkeys(caveats)))
        event = Event(
            at=at,
            action="fresh"
            if case.fresh
            else "argued"
            if case.argument
            else "follow-up"
            if review.basis == "follow-up"
            else "council",
            path=review.path,
            commit=commit,
            verdict=review.verdict or "",
            by=self._petition.by,
            detail=case.argument[:500],
        )
        return review, ledger.but(next_id=next_id, history=(*ledger.history, event))


def _announcement(case: Case) -> str:
    plan = case.plan
    if case.convene != "no":
        name = f"{plan.label} {case.policy.council}".strip()
        return f"{name}, {counted(len(plan.seats) or max(plan.rounds), 'critic')}, {short_name(plan.critic_model)}"
    if case.judge:
        return f"follow-up on {', '.join(b.id for b in case.judge)}, {short_name(case.policy.synthesis_model)}"
    return f"asking the seats still owed ({', '.join(seat.name for seat in case.entry.owed)})"


def _expected(case: Case) -> Expected:
    seats = case.plan.seats if case.convene != "no" else ()
    return Expected(
        path=case.document.path,
        action=_announcement(case) if case.needs_model else "the verdict stands, with no call",
        council=case.policy.council,
        panel=case.plan.label,
        size_bytes=case.size_bytes,
        seats=tuple(
            SeatLine(name=s.name, question=s.question, model=short_name(s.model or case.plan.critic_model))
            for s in seats
        ),
        context=case.context_use,
        usage=estimate(case),
    )
