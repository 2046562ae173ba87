"""Bring one open pull request up to date: follow its commands, hear what is owed, publish."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from council_review.core.errors import CouncilError
from council_review.core.ledger import Ledger
from council_review.core.outcome import Report
from council_review.github import comment, standing
from council_review.github.client import GitHubError
from council_review.github.commands import Command
from council_review.github.context import Context
from council_review.github.gate import Signal, signal_of
from council_review.github.matter import Matter
from council_review.github.orders import Orders
from council_review.github.pulls import Comment, Pull, permission, read_pull
from council_review.github.state import Ask, Grant, Result, State
from council_review.github.suggestions import suggest
from council_review.github.thread import ACTIONS_BOT, MOST_BYTES
from council_review.report import markdown
from council_review.settings.parsing import flag_name

_ADVICE = (
    "**Advice only.** The check is unchanged, and these ids are not its blockers: only someone who may override "
    "can choose its council."
)


@dataclass(frozen=True)
class Occasion:
    """Why this run is here."""

    comment: int | None = None
    retry: bool = True
    """Whether a review that failed on this same text is paid for again."""
    before: str | None = None
    """The head before a push."""
    ask: Ask | None = None
    """A request from the command line."""


@dataclass
class Done:
    report: Report
    comment_url: str = ""
    published: bool = False
    superseded: bool = False
    problems: list[CouncilError] = field(default_factory=list)


class Reconciler:
    def __init__(self, context: Context, pull: Pull, occasion: Occasion, keep: Callable[[Report], None]) -> None:
        """`keep` gets a paid review before GitHub is asked to store it."""
        self._context, self._pull, self._occasion, self._keep = context, pull, occasion, keep
        self._problems: list[CouncilError] = []
        self._matter = Matter(context, pull)
        context.gate.kind = self._matter.config.gate
        self._thread = context.thread(pull, writing=True)
        floor = occasion.comment - 1 if occasion.comment and not self._thread.damage else self._thread.newest
        self._state = self._thread.stored or State(pull=pull.id, floor=floor)
        self._plan = self._matter.plan(self._state)
        self._failure = standing.last_failure(self._state, self._plan.text)

    def run(self) -> Done:
        orders = self._follow_commands()
        notes = self._notes()
        hold = self._hold(orders)
        if self._plan.needs_model and not hold:
            self._count_run(pending=True)
            report, ledger = self._plan.hear(self._context.progress)
            self._keep(report)
        else:
            report, ledger = self._plan.decline(*(hold or standing.UNREAD))
            for answer in orders.answers:
                if answer.wants_review:
                    answer.lines.append(comment.nothing_new(report))
        unanswered = any(review.error for review in report.reviews)
        ask = self._state.ask.but(fresh=False) if unanswered and self._state.ask.argument else Ask()
        self._state = self._state.but(ledger=ledger, ask=ask)
        done = self._publish(report.but(notes=(*notes, *report.notes)))
        for answer in orders.answers:
            if answer.lines:
                with self._attempt():
                    self._thread.reply(answer.comment, "\n\n".join(dict.fromkeys(answer.lines)))
        for asked, command in orders.advice if not done.superseded else ():
            with self._attempt():
                self._thread.reply(asked, self._advise(command, asked, orders.buys_run), "advice")
        return done

    def _follow_commands(self) -> Orders:
        state, text = self._state, self._plan.text
        outcome = standing.without_a_call(self._plan, state)[0].outcome
        if state.text != text:
            state = state.but(text=text, seen_after=self._thread.newest, ask=state.ask.but(argument="", disputed=()))
        if ask := self._occasion.ask:
            state = state.but(ask=ask, go_ahead=Grant(by=ask.by, text=text))
        who = cache(partial(permission, self._context.client))
        orders = Orders(state, self._pull, outcome, who, self._check_flags)
        orders.follow(self._thread.comments, self._occasion.comment)
        for answer in orders.answers:
            with self._attempt():
                self._thread.react(answer.comment, answer.reaction)
        self._adopt(orders.state)
        return orders

    def _check_flags(self, flags: dict[str, Any]) -> None:
        self._matter.plan_with(Ledger(), flags, Ask())

    def _adopt(self, state: State) -> None:
        before, self._state = self._state, state
        if (state.ledger, state.ask, state.choice) != (before.ledger, before.ask, before.choice):
            self._plan = self._matter.plan(state)

    def _hold(self, orders: Orders) -> standing.Hold | None:
        """Why no model may be asked now."""
        state, config, run = self._state, self._matter.config, self._plan.run
        if not run or not run.needs_model:
            return None
        asked = orders.wants_review or self._occasion.ask is not None
        if not asked and standing.is_overridden(state, state.text):
            return self._failure or standing.UNREAD
        if not asked and not self._occasion.retry and self._failure:
            return self._failure
        if hold := standing.hold(self._pull, state, config):
            return hold
        if run.refusal:
            return "waiting", run.refusal
        if missing := run.missing_key():
            if self._pull.by_bot and not asked:
                return "waiting", f"A bot's run gets no model key. Someone with write access can {standing.ASK}."
            return "error", missing
        return None if orders.buys_run or self._occasion.ask else standing.over_cap(state, config)

    def _notes(self) -> list[str]:
        notes, thread, choice = [], self._thread, self._state.choice
        if thread.damage:
            notes.append(f"{thread.damage}, so this is a fresh review.")
        elif not thread.own and self._plan.needs_model:
            with suppress(GitHubError):  # A commit that was pushed over may be gone.
                if "#issuecomment-" in self._context.gate.current(self._occasion.before or self._pull.head)[1]:
                    notes.append("The council's comment, and its ledger, are gone, so this is a fresh review.")
        if choice.flags:
            flags = (flag_name(key) + ("" if value is True else f" {value}") for key, value in choice.flags.items())
            notes.append(f"{choice.by} chose `{' '.join(flags)}` for this pull request.")
        if self._state.record_asked_by:
            notes.append(f"{self._state.record_asked_by} asked for a record when this pull request closes.")
        return notes

    def _count_run(self, *, pending: bool) -> None:
        """Before the call, so that a run that is killed has still been counted."""
        gate, thread, head = self._context.gate, self._thread, self._pull.head
        if pending:
            with self._attempt():
                gate.begin(head)
        with self._attempt():
            self._adopt(thread.catch_up(self._state) or self._state)
            self._state = self._state.but(runs=self._state.runs + 1)
            show = partial(comment.reviewing, thread.shown, head, gate.run_url)
            thread.write(self._state, show if pending else lambda _: thread.shown)

    def _advise(self, command: Command, asked: Comment, bought: bool) -> str:
        if not bought and (hold := standing.over_cap(self._state, self._matter.config)):
            return hold[1]
        plan = self._matter.plan_with(Ledger(), command.flags, Ask(by=asked.author, argument=command.text))
        if plan.needs_model:
            self._count_run(pending=False)
        report, _ = plan.hear(self._context.progress)
        self._keep(report.but(notes=("Advice only: the check is unchanged.", *report.notes)))
        link = comment.linker(self._context.site, report.commit)
        return f"{_ADVICE}\n\n{markdown.fit(report, MOST_BYTES - 1000, link=link)}"

    def _publish(self, report: Report) -> Done:
        pull, thread = self._pull, self._thread
        live = read_pull(self._context.client, pull.number)
        superseded = (live.head, live.base, live.body) != (pull.head, pull.base, pull.body)
        merged = thread.catch_up(self._state)
        if merged and not superseded:
            report = self._after_merging(report, merged)
        report = standing.with_override(report, self._state, self._plan.text)
        done = Done(report, superseded=superseded, problems=self._problems)
        signal = signal_of(report)
        # A late verdict is still stored for the next run to build on, unless that run has already begun.
        if not (superseded and merged):
            signal = self._store(report)
        done.comment_url = thread.own.url if thread.own else ""
        with self._attempt():
            if not superseded:
                self._context.gate.publish(pull.head, standing.worst_at_head(self._context, pull, signal) or signal)
            elif self._context.gate.is_ours(pull.head):
                self._context.gate.publish(pull.head, Signal("pending", "superseded: The pull request has changed."))
            done.published = True
        if thread.own and not superseded and report.outcome in ("revise", "kill"):
            with self._attempt():
                suggest(self._context, pull, report, self._plan.docket.subjects, (ACTIONS_BOT, thread.own.author))
        return done

    def _after_merging(self, report: Report, merged: State) -> Report:
        mine, self._state = self._state, merged
        if merged.ledger.entries == mine.ledger.entries:
            return report
        self._plan = self._matter.plan(merged)
        why = (report.outcome, report.message) if report.outcome in ("error", "waiting") else standing.UNREAD
        again, ledger = self._plan.decline(*why)
        self._state = merged.but(ledger=ledger)
        return again.but(usage=report.usage, notes=report.notes)

    def _store(self, report: Report) -> Signal:
        """Write the comment, and give what the gate should show."""
        context, thread = self._context, self._thread
        if report.outcome == "nothing-to-review" and not thread.own and not self._state.record_asked_by:
            return signal_of(report)
        result = Result(commit=report.commit, outcome=report.outcome, passed=not report.exit_code)
        result = result.but(message=report.message[:1000] if report.outcome == "error" else "")
        state = self._state = self._state.but(result=result, spent=self._state.spent + report.usage)

        def show(room: int) -> str:
            run_url = context.gate.run_url
            return comment.render(report, state, context.site, number=self._pull.number, run_url=run_url, room=room)

        try:
            thread.write(state, show)
        except CouncilError as error:
            self._problems.append(error)
            # A pass that is not written down could be rolled for again, and a waiver would leave no trace.
            return signal_of(report) if report.exit_code else Signal("error", f"error: Not saved. {error}")
        return signal_of(report, thread.own.url if thread.own else "")

    @contextmanager
    def _attempt(self) -> Iterator[None]:
        """One refused request must not keep the rest from being published."""
        try:
            yield
        except GitHubError as error:
            self._problems.append(error)
