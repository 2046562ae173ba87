"""Seats that missed a hearing read the whole change, blind, before anything ships."""

from collections.abc import Sequence

from council_review.core.review import Seat
from council_review.councils.bench import Bench
from council_review.councils.council import Hearing
from council_review.councils.prompting import prompt
from council_review.councils.replies import Critique
from council_review.councils.synthesis import Synthesis, synthesise


async def hear_late(bench: Bench, seats: Sequence[Seat], size: int) -> Hearing:
    positions = await bench.poll(seats, "reviewing", prompt("critic", kind=bench.briefing.kind), Critique)
    hearing, _ = await synthesise(bench, positions, Synthesis, size=size)
    return hearing
