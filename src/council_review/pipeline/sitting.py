"""Hear one case, and work out its new entry in the ledger."""

import asyncio
from collections.abc import Awaitable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

from council_review.core.evidence import Sources, within
from council_review.core.finding import passages_of
from council_review.core.ledger import Entry
from council_review.core.outcome import Usage
from council_review.core.patch import supplied
from council_review.core.ports import OnProgress
from council_review.core.review import Blocker, Review, Section
from council_review.core.scope import Reading, whole_change
from council_review.core.verdict import has_quorum, verdict_of
from council_review.councils.asking import Asker
from council_review.councils.bench import Bench
from council_review.councils.briefing import Briefing
from council_review.councils.council import Hearing
from council_review.councils.follow_up import FollowUp, follow_up
from council_review.councils.late_seats import hear_late
from council_review.councils.registry import council_named
from council_review.models.base import ModelError
from council_review.models.caller import Caller
from council_review.models.catalog import short_name
from council_review.models.vendors import Vendors
from council_review.pipeline.case import Case
from council_review.settings.schema import Config

T = TypeVar("T")

_SINGLE_CONTEXT = (
    "A single-context council: one call played every seat, which is weaker evidence than independent seats."
)


@dataclass(frozen=True)
class Result:
    review: Review
    """To show. New blockers have no id yet."""
    entry: Entry
    """To keep."""
    advanced: bool = False
    """Whether something was judged, so that `entry` holds `review`."""


def standing(case: Case) -> Result:
    """The verdict that stands, with no call."""
    review = case.entry.review
    review = review.but(basis="standing", answer="", verdict=verdict_of(review.blockers, complete=not case.entry.owed))
    return Result(review, case.entry.but(review=review, reading=Reading.of(case.document), at_hand={}))


def unheard(case: Case, why: str) -> Result:
    """No verdict. Blockers that were open are still shown, and the last verdict's prose is not."""
    about = case.entry.review.model_dump(include={"path", "kind", "title", "digest"})
    review = Review(**about, blockers=case.entry.review.blockers, error=why).but(**_council(case))
    return Result(review, case.entry)


def hear_all(
    cases: Sequence[Case], vendors: Vendors, config: Config, today: str, progress: OnProgress
) -> tuple[dict[str, Result], Usage]:
    """Every case at once, by key, and the bill."""

    async def hear() -> tuple[dict[str, Result], Usage]:
        caller = Caller(vendors, minutes=config.max_minutes, concurrency=config.concurrency)
        try:
            results = await asyncio.gather(*(Sitting(case, caller, today, progress).hear() for case in cases))
        finally:
            await caller.close()
        return {case.key: result for case, result in zip(cases, results, strict=True)}, caller.usage

    if not cases:
        return {}, Usage()
    if not _in_event_loop():
        return asyncio.run(hear())
    # The caller is itself asynchronous, as in a notebook, and one thread cannot run two loops.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, hear()).result()


class Sitting:
    def __init__(self, case: Case, caller: Caller, today: str, progress: OnProgress) -> None:
        self._case = case
        self._asker = Asker(caller, {} if case.fresh and not case.entry.fresh_owed else case.entry.at_hand)
        self._progress = progress
        self._briefing = Briefing(
            case.document,
            case.scope,
            today,
            case.policy.standards,
            case.context,
            case.entry.review.blockers,
            case.argument,
            case.files,
        )

    async def hear(self) -> Result:
        case = self._case
        hearing, rulings = await asyncio.gather(_caught(self._convene()), _caught(self._follow_up()))
        if isinstance(hearing, ModelError) or isinstance(rulings, ModelError):
            errors = (str(result) for result in (hearing, rulings) if isinstance(result, ModelError))
            return self._failed(" ".join(dict.fromkeys(errors)))

        review, owed = case.entry.review.but(answer="", error=""), case.entry.owed
        if rulings:
            review = self._with_rulings(review, rulings)
        if hearing:
            missing = tuple(position.seat for position in hearing.positions if position.error)
            review = self._with_hearing(review, hearing)
            size = len(hearing.positions)
            if missing and not (review.open_blockers and has_quorum(size - len(missing), size)):
                return self._failed(_absences(hearing), hearing)
            if hearing.advisory:
                return Result(self._finished(review.but(verdict="advice", blockers=())), case.entry)
            still_owed = () if case.convene == "on the whole change" else owed
            owed = tuple({seat.name: seat for seat in (*still_owed, *missing)}.values())

        if owed and not review.open_blockers:
            patched = supplied((blocker.patch for blocker in review.blockers), case.document)
            scope, shown = whole_change(case.document, patched), whole_change(case.document)
            bench = self._bench(scope=scope, edit=shown, known=review.blockers, argument="")
            late = await hear_late(bench, owed, size=max(len(review.seats), len(owed)))
            owed = tuple(position.seat for position in late.positions if position.error)
            review = self._with_late_seats(review, late)
            if owed and not review.open_blockers:
                review = review.but(error=f"Every seat must read the change before it ships. {_absences(late)}")

        review = self._finished(review.but(verdict=verdict_of(review.blockers, complete=not owed)))
        entry = Entry(review=review, reading=Reading.of(case.document), policy=case.policy_digest, owed=owed)
        return Result(review, entry, advanced=True)

    async def _convene(self) -> Hearing | None:
        if self._case.convene == "no":
            return None
        return await council_named(self._case.policy.council).convene(self._bench())

    async def _follow_up(self) -> FollowUp | None:
        case = self._case
        if not case.judge:
            return None
        check_edit = case.convene == "no" and bool(case.scope)
        return await follow_up(self._bench(edit=case.edit), case.judge, check_edit=check_edit)

    def _bench(self, **changes: object) -> Bench:
        briefing = replace(self._briefing, **changes)  # type: ignore[arg-type]
        return Bench(briefing, self._case.policy, self._case.plan, self._asker, self._progress)

    def _with_rulings(self, review: Review, rulings: FollowUp) -> Review:
        argued = (self._case.document.digest,) if self._case.argument else ()
        judged = {blocker.id: blocker.but(argued=(*blocker.argued, *argued)) for blocker in rulings.judged}
        blockers = [judged.get(blocker.id, blocker) for blocker in review.blockers]
        return review.but(
            basis="follow-up",
            blockers=self._admit(blockers, rulings.decision.blockers),
            advice=(*rulings.decision.advice, *review.advice),
            answer=rulings.answer,
        )

    def _with_hearing(self, review: Review, hearing: Hearing) -> Review:
        case = self._case
        findings = [finding for position in hearing.positions for finding in position.findings]
        swaps = [f"{p.seat.name}: {short_name(p.seat.model)}" for p in hearing.positions if p.seat.model]
        return review.but(
            **_council(case),
            basis="council",
            heard=case.document.digest,
            seats=tuple(position.line() for position in hearing.positions),
            blockers=self._admit(review.blockers, hearing.decision.blockers),
            advice=hearing.decision.advice,
            refuted=hearing.decision.refuted,
            unverified=tuple(finding.remark() for finding in findings if finding.standing == "unverified"),
            unlocated_advice=sum(finding.standing == "unlocated" for finding in findings),
            framing=hearing.framing,
            dissent=hearing.dissent,
            premise=hearing.premise,
            answer=review.answer or hearing.answer,
            sections=(
                *hearing.sections,
                *([Section(title="Seats on another model", items=tuple(swaps))] if swaps else []),
            ),
            caveats=(*hearing.caveats, *([_SINGLE_CONTEXT] if case.policy.single_context else [])),
        )

    def _with_late_seats(self, review: Review, late: Hearing) -> Review:
        lines = {line.name: line for line in (*review.seats, *(position.line() for position in late.positions))}
        findings = [finding for position in late.positions for finding in position.findings]
        return review.but(
            basis=review.basis if self._case.judge else "council",
            seats=tuple(lines.values()),
            blockers=self._admit(review.blockers, late.decision.blockers),
            advice=(*review.advice, *late.decision.advice),
            refuted=(*review.refuted, *late.decision.refuted),
            unverified=tuple(finding.remark() for finding in findings if finding.standing == "unverified"),
        )

    def _admit(self, known: Sequence[Blocker], raised: Sequence[Blocker]) -> tuple[Blocker, ...]:
        """Add new blockers. A repeat of an open one adds nothing; a repeat of a closed one reopens its id."""
        sources = Sources(self._case.document)
        blockers = list(known)
        earlier = {b.title: passages_of(b, sources) for b in known if b.state == "open"}
        for new in raised:
            twin = next((b for b in blockers if b.id and b.id == new.id and b.state != "waived"), None)
            passages = sources.locate(new.quotes, self._case.edit)[0]
            # An edit can put a second flaw into an open blocker's own sentence.
            edited = any(passage.changed for passage in passages)
            repeats = (
                within(passages, others) for title, others in earlier.items() if not edited or title == new.title
            )
            if twin and twin.state != "open":
                blockers[blockers.index(twin)] = new.but(
                    **twin.model_dump(include={"raised_at", "raised_on", "argued"})
                )
            elif not twin and not any(repeats):
                blockers.append(new.but(id=""))
        return tuple(sorted(blockers, key=lambda blocker: (blocker.state != "open", not blocker.fatal)))

    def _finished(self, review: Review) -> Review:
        return review.but(
            context=(*self._case.context_use, *self._asker.consulted),
            replies=tuple(self._asker.transcript),
            answer=review.answer if self._case.argument else "",
        )

    def _failed(self, why: str, hearing: Hearing | None = None) -> Result:
        """Nothing is decided, but the replies that were paid for are kept for the retry."""
        case = self._case
        review = unheard(case, why).review
        if hearing:
            heard = self._with_hearing(review, hearing)
            review = review.but(seats=heard.seats, unverified=heard.unverified, heard=heard.heard)
        at_hand = self._asker.good or dict(self._asker.earlier)
        return Result(self._finished(review), case.entry.but(at_hand=at_hand, fresh_owed=case.fresh))


def _council(case: Case) -> dict[str, object]:
    return {
        "council": case.policy.council,
        "panel": case.plan.label,
        "wording": dict(case.plan.wording),
        "critic_model": short_name(case.plan.critic_model),
        "synthesis_model": short_name(case.policy.synthesis_model),
    }


def _absences(hearing: Hearing) -> str:
    causes: dict[str, list[str]] = {}
    for position in hearing.positions:
        if position.error:
            causes.setdefault(position.error, []).append(position.seat.name)
    if [len(seats) for seats in causes.values()] == [len(hearing.positions)] and len(hearing.positions) > 1:
        return next(iter(causes))
    return " ".join(f"No answer from {', '.join(seats)}: {cause}" for cause, seats in causes.items())


async def _caught(work: Awaitable[T]) -> T | ModelError:
    try:
        return await work
    except ModelError as error:
        return error


def _in_event_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False
