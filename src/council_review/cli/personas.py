"""`council-review personas`."""

import os
from pathlib import Path

import click

from council_review.cli.commands import CONTEXT
from council_review.cli.output import new_screen
from council_review.core.errors import UsageError
from council_review.councils.panel_seats import PANELS
from council_review.pipeline.workspace import Workspace
from council_review.repo.personas import Personas
from council_review.report.escaping import plain


@click.command(context_settings=CONTEXT)
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the personas and the ready-made panels, or print the persona NAME."""
    workspace = Workspace(Path.cwd(), os.environ)
    personas = Personas(workspace.files, workspace.home)
    if name:
        persona = personas.get(name)
        click.echo(plain(f"{persona.name} ({persona.layer}): {persona.question}\n\n{persona.body}"))
        return
    screen = new_screen()
    width = max(map(len, personas.names))
    screen.heading("Personas")
    for known in personas.names:
        try:
            persona = personas.get(known)
            about = f"{persona.layer:10}  {persona.question}"
        except UsageError as error:
            about = f"{'broken':10}  {error}"
        screen.line((f"{known:{width}}  ", "bold"), about, indent=2, hang=width + 14)
    screen.heading("Panels (--type)")
    for panel, seats in PANELS.items():
        screen.line((f"{panel:{width}}  ", "bold"), ", ".join(seats), indent=2, hang=width + 2)
    screen.gap()
    for line in personas.shadowed(personas.names):
        screen.line(line)
    click.echo(screen.text, nl=False, color=True)
