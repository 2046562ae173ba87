"""What the lenses and their chair reply, and the report that code makes of it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from council_review.core.data import squash
from council_review.core.review import Section
from council_review.councils.lenses.slates import Lens, ignored, shared_blind_spots
from council_review.councils.prompting import as_data
from council_review.councils.replies import Critique, Shape, described
from council_review.councils.rounds import told
from council_review.councils.synthesis import Synthesis

FEWEST_LINES, MOST_LINES = 4, 7
"""Of the summary that the chair writes. Code adds the line with the median."""
BLANK = "(to fill in)"


class Frame(Shape):
    decision: str = described("One sentence.")

    def faults(self) -> list[str]:
        return [] if self.decision.strip() else ["`decision` is empty."]


class Reading(Critique):
    reading: str = described("What your lens shows, in under 120 words.")
    objection: str = described("Your sharpest objection, in one sentence of under 30 words.")
    score: int = described("From 0 to 10 on your own axis. Higher is more alarmed.")

    def faults(self) -> list[str]:
        return [*super().faults(), *([] if 0 <= self.score <= 10 else ["`score` must be from 0 to 10."])]


class Summary(Shape):
    lines: list[str] = described("One sentence each.")

    def faults(self) -> list[str]:
        enough = sum(bool(line.strip()) for line in self.lines) >= FEWEST_LINES
        return [] if enough else [f"`lines` needs {FEWEST_LINES} to {MOST_LINES} sentences."]

    def with_median(self, readings: Mapping[str, Reading]) -> list[str]:
        return [*[squash(line) for line in self.lines if line.strip()][:MOST_LINES], median_line(readings)]


class Dissent(Shape):
    text: str = described("Where the summary is wrong, in under 120 words. Or your agreement, in one line.")
    agrees: bool


class Action(Shape):
    action: str
    owner: str = described("Copied from the input. Empty if it names nobody for this.", "")
    date: str = described("Copied from the input. Empty if it gives no date for this.", "")


class Call(Synthesis):
    agreement: list[str] = described("Where the lenses agree, one sentence each.", [])
    dissenter: str = described("The seat whose dissent is the sharpest to survive. Empty if none does.", "")
    blind_spot: str = described("Something that matters here and that no lens looked at. May be empty.", "")
    call: str = described("What to do, in a sentence or two.", "")
    actions: list[Action] = []  # noqa: RUF012


def median_line(readings: Mapping[str, Reading]) -> str:
    return f"The median score is {median(r.score for r in readings.values()):g} of 10, where higher is more alarmed."


def from_input(words: str, text: str) -> str:
    """An owner or a date is shown only if the input has it."""
    words = squash(words)
    return words if words and re.search(rf"(?<!\w){re.escape(words)}(?!\w)", squash(text), re.I) else BLANK


@dataclass(frozen=True)
class Table:
    """All that the lenses said."""

    lenses: Sequence[Lens]
    decision: str
    readings: Mapping[str, Reading]
    summary: Sequence[str]
    dissents: Mapping[str, Dissent]

    def for_chair(self) -> str:
        dissents = {name: dissent.model_dump() for name, dissent in self.dissents.items()}
        return as_data("dissent", {"decision": self.decision, "summary": self.summary, "answers": dissents})

    def surviving_dissent(self, call: Call | None) -> str:
        """In the dissenter's own words. With no chair to weigh them, every dissent survives."""
        dissents = {name: dissent.text for name, dissent in self.dissents.items() if not dissent.agrees}
        if call and (name := call.dissenter.strip().lower()) in dissents:
            return told((name, dissents[name]))
        return call.dissent if call else told(*dissents.items())

    def sections(self, call: Call | None, text: str) -> tuple[Section, ...]:
        call = call or Call(blockers=[])
        actions = tuple(
            told(("Do", a.action), ("Owner", from_input(a.owner, text)), ("By", from_input(a.date, text)))
            for a in call.actions
        )
        declared = told(("Every lens declares itself blind to", ", ".join(shared_blind_spots(self.lenses))))
        readings = (told((name, r.reading), ("Sharpest objection", r.objection)) for name, r in self.readings.items())
        answers = (f"{name} {'agrees' if d.agrees else 'dissents'}: {d.text}" for name, d in self.dissents.items())
        sections = (
            Section(title="The decision", text=self.decision, lead=True),
            Section(title="The call", text=call.call, items=actions, lead=True),
            self._scores(),
            Section(title="Where they agree", items=tuple(call.agreement)),
            Section(title="The lens being ignored", text=self._ignored()),
            Section(title="Shared blind spot", text=f"{declared} {call.blind_spot}".strip()),
            Section(title="Blind readings", items=tuple(readings), folded=True),
            Section(title="The summary that the lenses were shown", items=tuple(self.summary), folded=True),
            Section(title="Answers to the summary", items=tuple(answers), folded=True),
        )
        return tuple(section for section in sections if section.text or section.items)

    def _scores(self) -> Section:
        scores = {name: str(reading.score) for name, reading in self.readings.items()}
        rows = ((lens.name, scores.get(lens.name, "none"), lens.axis) for lens in self.lenses)
        text = f"{median_line(self.readings)} Scores never decide the verdict." if self.readings else ""
        return Section(title="Scores", text=text, table=(("Lens", "Score", "Axis"), *rows))

    def _ignored(self) -> str:
        lens = ignored(self.lenses, {name: reading.score for name, reading in self.readings.items()})
        if lens is None:
            return "None: each lens's blind spot is covered by another."
        reading = self.readings[lens.name]
        return told(
            (f"{lens.name}, at {reading.score} of 10", reading.objection),
            ("No other lens covers its blind spot", ", ".join(lens.blind_to)),
        )
