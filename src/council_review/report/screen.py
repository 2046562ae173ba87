"""Lines for a terminal: wrapped and coloured on one, plain and whole when piped."""

import io
import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from council_review.core.patch import Hunk
from council_review.report.escaping import plain
from council_review.report.phrases import diff_lines

Piece = str | tuple[str, str]
"""Text, or text with a style."""

_DIFF_STYLES = {"-": "red", "+": "green", "@": "dim"}


class Screen:
    def __init__(self, *, width: int | None = None, colour: bool = False) -> None:
        """With no `width`, lines are not wrapped."""
        self._width = width
        self._buffer = io.StringIO()
        self._console = Console(file=self._buffer, force_terminal=colour, color_system="standard" if colour else None)
        self._gap = True

    @property
    def text(self) -> str:
        return self._buffer.getvalue().rstrip("\n") + "\n"

    def line(self, *pieces: Piece, indent: int = 0, hang: int = 0, bar: bool = False) -> None:
        """One paragraph, or nothing if it is empty. Lines after the first are indented by `hang` more."""
        styled = [(piece, "") if isinstance(piece, str) else piece for piece in pieces]
        text = Text.assemble(*((plain(words).replace("\n", " "), style) for words, style in styled))
        if not text.plain.strip():
            return
        margin = Text(" " * indent).append("\u2502 " if bar else "", "dim")
        rows = [text]
        if self._width:
            label, rest = text.divide([min(hang, len(text))])
            first, *others = rest.wrap(self._console, max(self._width - len(margin) - hang, 20))
            rows = [label + first, *others]
        for number, row in enumerate(rows):
            row.rstrip()
            # Wrapping can bring new text to the start of a line, where a CI runner looks for commands.
            guard = "\u2060" if row.plain.lstrip().startswith("::") else ""
            self._console.print(Text.assemble(margin, " " * (hang if number else 0), guard, row), soft_wrap=True)
        self._gap = False

    def gap(self) -> None:
        if not self._gap:
            self._console.print()
            self._gap = True

    def heading(self, title: str) -> None:
        self.gap()
        self.line((title, "bold underline"))

    def diff(self, hunks: Sequence[Hunk], indent: int = 0) -> None:
        for line in diff_lines(hunks):
            self.line((line, _DIFF_STYLES[line[0]]), indent=indent, hang=1)

    def table(self, rows: Sequence[Sequence[str]], indent: int = 2) -> None:
        """On a narrow terminal each cell wraps within its column."""
        widths = _fitted(list(zip(*rows, strict=False)), self._width and self._width - indent)
        for number, row in enumerate(rows):
            wrapped = [
                textwrap.wrap(cell, width, break_on_hyphens=False) for cell, width in zip(row, widths, strict=False)
            ]
            for parts in zip_longest(*wrapped, fillvalue=""):
                cells = "  ".join(part.ljust(width) for part, width in zip(parts, widths, strict=True))
                self.line((cells.rstrip(), "" if number else "dim"), indent=indent)


def _fitted(columns: Sequence[Sequence[str]], room: int | None) -> list[int]:
    """Narrows the column with most to spare beyond its longest word, and breaks words only when none has any."""
    widths = [max(1, *map(len, column)) for column in columns]
    words = [max(map(len, " ".join(column).split()), default=1) for column in columns]
    while room and sum(widths) + 2 * (len(widths) - 1) > room and max(widths) > 1:
        spare = [width - word for width, word in zip(widths, words, strict=True)]
        ranks = spare if max(spare) > 0 else widths
        widths[ranks.index(max(ranks))] -= 1
    return widths
