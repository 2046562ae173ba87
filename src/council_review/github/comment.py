"""The visible text of the council's comment, and of the job summary."""

from collections.abc import Sequence

from council_review.core.data import counted
from council_review.core.evidence import Quote
from council_review.core.ledger import Event
from council_review.core.outcome import Report
from council_review.github.description import KEY
from council_review.github.site import Site
from council_review.github.state import State
from council_review.report import markdown, phrases
from council_review.report.escaping import code, inline
from council_review.report.markdown import Block, Worth

_REVIEWING = "> \u23f3 Reviewing "
_SHOWN_EVENTS = 30
_ACTIONS = {"council": "the council sat", "fresh": "fresh review", "follow-up": "follow-up"}


def render(report: Report, state: State, site: Site, *, number: int, run_url: str, room: int) -> str:
    rest = f"[The job summary]({run_url}) has" if run_url else f"`council-review --pr {number}` shows"
    return markdown.fit(
        report,
        room,
        link=linker(site, report.commit),
        extra=[Block(_next_steps(report, number)), Block(_history(state), Worth.DETAIL)],
        cut=f"Shortened to fit a comment. {rest} the rest.",
        footer=_total(report, state),
    )


def linker(site: Site, commit: str) -> markdown.Link:
    def link(path: str, quote: Quote) -> str | None:
        return None if path == KEY else site.permalink(commit, path, quote)

    return link


def reviewing(shown: str, commit: str, run_url: str, room: int) -> str:
    """What the comment says while the council sits: a line above the last result."""
    earlier = shown.partition("\n")[2].strip() if shown.startswith(_REVIEWING) else shown
    line = f"{_REVIEWING}{commit[:7]}" + (f" in [this run]({run_url})." if run_url else ".")
    both = f"{line} Below is the result before it.\n\n{earlier}"
    return both if earlier and len(both.encode()) <= room else line


def nothing_new(report: Report) -> str:
    """The answer to a request for a review that called no model."""
    if report.outcome in ("revise", "kill"):
        notes = [note for review in report.reviews for note in review.notes]
        return inline(
            f"{' '.join(notes) or 'Nothing has changed.'} The verdict stands: {report.outcome}. Push a fix, dispute a "
            "blocker, or have it waived. `/council review --fresh` convenes the council again."
        )
    if report.outcome == "ship":
        return "Nothing has changed. The verdict stands: ship. `/council review --fresh` convenes the council again."
    return inline(phrases.nothing_to_review(report))


def _next_steps(report: Report, number: int) -> str:
    blockers = [blocker for review in report.reviews for blocker in review.open_blockers]
    if report.outcome == "error":
        return "**Next:** re-run the job or comment `/council review`. A maintainer can `/council override reason`."
    if report.outcome not in ("revise", "kill") or not blockers:
        return ""
    patchable = any(b.patch.hunks for r in report.reviews if r.kind == "document" for b in r.open_blockers)
    fix = f"push a fix (`council-review apply --pr {number}` makes the edits)" if patchable else "change the text"
    dispute, waive = (f"`/council {verb} {blockers[0].id} reason`" for verb in ("dispute", "waive"))
    return f"**Next:** {fix}, or comment {dispute}. A maintainer can {waive}."


def _history(state: State) -> str:
    events: Sequence[Event] = state.ledger.history
    several = len(state.ledger.entries) > 1
    lines = [_event(event, several) for event in events[-_SHOWN_EVENTS:]]
    return markdown.fold(f"History ({len(events)})", ["\n".join(lines)]) if len(events) > 1 else ""


def _event(event: Event, with_path: bool) -> str:
    what = _ACTIONS.get(event.action, event.action) + (f" ({inline(event.by)})" if event.by else "")
    parts = [code(event.path) if with_path and event.path else "", event.verdict, inline(event.detail[:200])]
    return f"- {event.at[:10]}, {event.commit[:7]}, {what}: {', '.join(filter(None, parts)) or 'no verdict'}"


def _total(report: Report, state: State) -> str:
    if state.spent.calls <= report.usage.calls:
        return ""
    return f"{phrases.money(state.spent)} over {counted(state.runs, 'run')} in all"
