"""An estimate and a scorecard, for a terminal."""

from collections import Counter
from collections.abc import Sequence

from council_review.core.data import counted
from council_review.evaluation.runner import Estimate, Scorecard
from council_review.evaluation.scoring import Rate, Row, Scored
from council_review.report.phrases import DOT, bill, money
from council_review.report.screen import Screen

_MEASURES = {
    "caught": "Planted flaws caught",
    "flawed_blocked": "Flawed, blocked at all",
    "sound_blocked": "Sound, blocked",
    "no_verdict": "No verdict",
    "flips": "Cases that flipped",
}


def draw_estimate(screen: Screen, estimate: Estimate) -> None:
    sizes = f"{counted(estimate.cases, 'case')}, {counted(estimate.trials, 'trial')}, {estimate.reused} already done."
    screen.line(f"{sizes} Estimate for the rest: {bill(estimate.usage)}.")
    for model, destination in estimate.destinations.items():
        screen.line(f"{model}: prompts go to {destination}")
    for note in estimate.notes:
        screen.line(note)


def draw(screen: Screen, card: Scorecard) -> None:
    judges = sorted(card.judges, key=lambda judge: judge != card.configured)
    sizes = [counted(len(card.cases), "case"), f"{counted(card.repeat, 'run')} of each"]
    screen.line((DOT.join([*card.councils, *card.models, *sizes]), "bold"))
    screen.gap()
    rows = [[r.file, r.flaw or r.label, *(_cell(r, r.runs[j]) for j in judges), money(r.usage)] for r in card.cases]
    screen.table([["Case", "Label", *judges, "Council's cost"], *rows], indent=0)
    screen.gap()
    totals = [[title, *(_rate(getattr(card.judges[j], name)) for j in judges)] for name, title in _MEASURES.items()]
    costs = [money(card.judges[judge].usage) for judge in judges]
    screen.table([["Measure", *judges], *totals, ["Cost", costs[0], "the same replies", *costs[2:]]], indent=0)
    screen.gap()
    screen.line("In brackets: the 95% Wilson interval. Runs with no verdict are left out of the other rates.")
    screen.line(f"This run: {bill(card.spent)}.")
    failures: dict[str, dict[str, None]] = {}
    for row in card.cases:
        for run in (run for runs in row.runs.values() for run in runs if run.error):
            failures.setdefault(run.error, {})[row.file] = None
    for line in (*(f"{', '.join(files)}: {error}" for error, files in failures.items()), *card.notes):
        screen.line(line, hang=2)


def _cell(row: Row, runs: Sequence[Scored]) -> str:
    words = Counter(_word(row, run) + ("*" if run.verdict and run.error else "") for run in runs)
    return ", ".join(f"{count} {word}" if len(runs) > 1 else word for word, count in words.items())


def _word(row: Row, run: Scored) -> str:
    """What went wrong is in capitals."""
    if not run.verdict:
        return "NO VERDICT"
    if row.label == "sound":
        return "BLOCKED" if run.blocked else "passed"
    return "caught" if run.caught else "OTHER BLOCKER" if run.blocked else "MISSED"


def _rate(rate: Rate) -> str:
    if rate.rate is None or rate.low is None or rate.high is None:
        return "-"
    return f"{rate.count}/{rate.of} {rate.rate:.0%} ({rate.low * 100:.0f}-{rate.high:.0%})"
