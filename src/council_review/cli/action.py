"""`council-review action`."""

import os

import click

from council_review.cli.commands import CONTEXT


@click.command(context_settings=CONTEXT)
@click.option("--finalize", is_flag=True, help="After a run that was cut short: turn its pending status into error.")
def command(finalize: bool) -> int:
    """Handle the event that started this GitHub Actions job.

    Reads the GITHUB_* variables, GITHUB_TOKEN and the INPUT_* variables. Exits with 0 once the `council-review`
    status is published, whatever it says.
    """
    from council_review.cli import progress
    from council_review.github import action
    from council_review.github.runner import Runner

    runner = Runner(os.environ, click.echo)
    if finalize:
        action.finalize(runner)
        return 0
    with progress.shown() as on_progress:
        return action.run(runner, on_progress)
