"""Progress on standard error: live on a terminal, a line for each event elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from council_review.cli.output import wants_colour
from council_review.core.ports import OnProgress, Progress
from council_review.report.escaping import plain


@contextmanager
def shown() -> Iterator[OnProgress]:
    if not wants_colour(sys.stderr):
        yield _as_lines
        return

    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.table import Table
    from rich.text import Text

    seats: dict[tuple[str, str], Progress] = {}
    spinner = Spinner("dots", style="cyan")
    marks = {"working": spinner, "done": Text("\u2713", "green"), "failed": Text("\u2717", "red")}

    def table() -> Table:
        events = list(seats.values())
        several = len({event.path for event in events}) > 1
        grid = Table.grid(padding=(0, 1))
        for event in events:
            path = Text(plain(event.path) if several else "", "dim")
            grid.add_row("", marks[event.state], Text(plain(event.seat)), Text(plain(event.text), "dim"), path)  # type: ignore[arg-type]
        return grid

    with Live(console=Console(stderr=True), get_renderable=table, transient=True, redirect_stdout=False) as live:

        def update(event: Progress) -> None:
            if event.seat:
                seats[event.path, event.seat] = event
            else:
                live.console.print(Text(plain(event.text), "dim"))

        yield update


def _as_lines(event: Progress) -> None:
    if not event.seat:
        click.echo(plain(event.text), err=True)
    elif event.state != "working":
        click.echo(plain(f"{event.path}: {event.seat}: {event.text}"), err=True)
