"""`council-review show`."""

from pathlib import Path
from typing import BinaryIO

import click

from council_review.cli.commands import CONTEXT
from council_review.cli.options import FORMATS
from council_review.cli.output import Outputs
from council_review.report import json


@click.command(context_settings=CONTEXT)
@click.argument("report", type=click.File("rb"))
@click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), help="Default: terminal.")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@click.option("--full", is_flag=True, help="Show everything: all advice, transcripts, raw replies.")
def command(report: BinaryIO, format: str | None, output: Path | None, full: bool) -> None:
    """Render REPORT, which was saved with --format json. Use - for standard input."""
    outputs = Outputs(format, output, full=full)
    outputs.check([report.name])
    outputs.deliver(json.loads(report.read(), report.name))
