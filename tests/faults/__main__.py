"""The long fault run: `python -m tests.faults`."""

import time
from collections import Counter
from itertools import count

import click

from tests.faults.history import play
from tests.faults.weather import EVERY_FAULT


@click.command()
@click.option("--reviews", default=500, show_default=True, help="Stop once this many jobs have called the model.")
@click.option("--seed", default=0, show_default=True, help="The first history's. Each next one adds 1.")
def main(reviews, seed):
    """Plays random pull requests through the Action, with faults, and exits with 1 if an invariant breaks."""
    began, seeds = time.monotonic(), count(seed)
    tally = Counter(dict.fromkeys([*EVERY_FAULT, "violations"], 0))
    while tally["reviews"] < reviews:
        tally["histories"] += 1
        for violation in play(next(seeds), tally):
            tally["violations"] += 1
            click.echo(violation)
    for name, number in sorted(tally.items()):
        click.echo(f"{number:6}  {name}")
    click.echo(f"{time.monotonic() - began:6.0f}  seconds")
    raise SystemExit(bool(tally["violations"]))


main()
