"""The panel: blind critics, one round, a separate synthesis."""

from dataclasses import replace

from council_review.councils import decision
from council_review.councils.bench import Bench
from council_review.councils.council import Council, Hearing
from council_review.councils.panel_seats import plan
from council_review.councils.prompting import prompt
from council_review.councils.replies import Critique
from council_review.councils.synthesis import Synthesis, synthesise


async def convene(bench: Bench) -> Hearing:
    task = prompt("critic", kind=bench.briefing.kind)
    if bench.plan.label == "decision":
        return await _decide(bench, task)
    positions = await bench.poll(bench.plan.seats, "reviewing", task, Critique)
    hearing, _ = await synthesise(bench, positions, Synthesis)
    return hearing


async def _decide(bench: Bench, task: str) -> Hearing:
    positions = await bench.poll(bench.plan.seats, "reviewing", f"{task}\n\n{prompt('decision-critic')}", decision.Vote)
    points = decision.Points(positions)
    hearing, reply = await synthesise(
        bench,
        positions,
        decision.Recommendation,
        extra=f"{prompt('decision-synthesis')}\n\n{points.as_data()}",
        doubts=lambda reply: [] if reply.offered(bench) else ["`option` must be words copied from the input."],
    )
    return replace(hearing, sections=decision.sections(bench, points, reply))


COUNCIL = Council(plan, convene)
