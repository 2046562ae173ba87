"""The audit: domain experts read blind, their serious findings are challenged, and a coordinator rules."""

from dataclasses import replace

from council_review.core.document import Document
from council_review.councils.audit.brainstorm import brainstorm
from council_review.councils.audit.challenges import challenge
from council_review.councils.audit.file import File
from council_review.councils.audit.replies import Audit, Rulings
from council_review.councils.audit.research import research
from council_review.councils.audit.sections import sections
from council_review.councils.audit.team import Team, team_for
from council_review.councils.bench import Bench
from council_review.councils.council import Council, Hearing, Plan
from council_review.councils.prompting import prompt
from council_review.councils.rounds import can_decide, replies_of, with_failures
from council_review.councils.synthesis import unanswered
from council_review.models.base import ModelError
from council_review.repo.personas import Personas
from council_review.settings.schema import Policy


def plan(policy: Policy, personas: Personas, document: Document) -> Plan:
    team = team_for(policy, document)
    size, thorough = len(team.seats), policy.intensity == "thorough"
    label, rounds, chair_calls = {
        "audit": ("thorough", (size, 2, 1), 2) if thorough else ("", (size, 2), 1),
        "brainstorm": ("brainstorm", (len(team.experts), 2), 2),
        "research": ("research", (size,), 1),
    }[policy.mode]
    notes = []
    if not policy.domains:
        found = ", ".join(expert.name for expert in team.experts)
        notes.append(f"The subject's words suggest these domains: {found}. --domains chooses others.")
    if thorough and policy.mode != "audit":
        notes.append(f"A thorough intensity changes nothing in {policy.mode} mode.")
    # A plan's seats are policy. Detected ones stay out of it, or a fix that shifts them would restart the review.
    return Plan(label, team.seats if policy.domains else (), rounds, chair_calls, notes=tuple(notes))


async def convene(bench: Bench) -> Hearing:
    mode = {"audit": _audit, "brainstorm": brainstorm, "research": research}[bench.policy.mode]
    return await mode(bench, team_for(bench.policy, bench.briefing.document))


async def _audit(bench: Bench, team: Team) -> Hearing:
    positions = await bench.poll(team.seats, "auditing", prompt("audit/audit", kind=bench.briefing.kind), Audit)
    file = File(bench.briefing.document, positions, [expert.name for expert in team.experts])
    hearing = Hearing(positions)

    if can_decide(positions):
        challengers = [seat for seat in (team.checker, team.advocate) if seat.name in replies_of(positions)]
        if file.standing:
            material = prompt("audit/findings", findings=file.for_challengers())
            file.challenges = await challenge(bench, challengers, "challenging", material)
        hearing = await _rule(bench, file, hearing, "ruling")

    advocate_answered = team.advocate.name in replies_of(file.challenges.positions)
    if bench.policy.intensity == "thorough" and file.standing and advocate_answered:
        material = prompt("audit/survivors", findings=file.for_challengers())
        again = await challenge(bench, [team.advocate], "challenging again", material)
        file.challenges += again
        if replies_of(again.positions):
            hearing = await _rule(bench, file, hearing, "second ruling", extra=prompt("audit/second-ruling"))

    positions = with_failures(positions, file.challenges.positions)
    complete = not any(position.error for position in positions)
    earlier = any(blocker.state == "open" for blocker in bench.briefing.known)
    report = sections(file, complete=complete, earlier_blockers=earlier)
    return replace(hearing, positions=positions, decision=file.decision(), sections=report)


async def _rule(bench: Bench, file: File, hearing: Hearing, step: str, extra: str = "") -> Hearing:
    replies, kind = file.for_coordinator(), bench.briefing.kind
    task = prompt("audit/ruling", replies=replies, kind=kind, patches=prompt("patches"), extra=extra)
    try:
        reply = await bench.chair(step, task, Rulings, lambda r: [*file.doubts(r), *unanswered(bench, r.answer)])
    except ModelError as error:
        caveat = f"The coordinator's {step} failed, so it withdrew and patched nothing. {error}"
        return replace(hearing, caveats=(*hearing.caveats, caveat))
    file.enter(reply)
    answer = reply.answer if bench.briefing.argument else ""
    return replace(hearing, framing=reply.framing, dissent=reply.dissent, premise=reply.premise, answer=answer)


COUNCIL = Council(plan, convene)
