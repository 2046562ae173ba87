import pytest

from council_review.core.errors import UsageError
from council_review.councils.audit.team import ADVOCATE, CHECKER, detect
from tests.samples import CURE, FLAW, FLAWED, FLAWS, GOAL, PATH, ROLLBACK, SECOND_CURE, SECOND_FLAW, SOUND, TWICE_FLAWED
from tests.standins.anthropic import HttpError
from tests.standins.councils import Councillor, at, graded, said, sections, step_of
from tests.standins.reviewer import critique

EXPERTS = ("data", "api", "security")
CRITICAL, FATAL = graded(GOAL, "critical"), graded(GOAL, "critical", structural=True)
HIGHS = [graded(quote) for quote in (CURE, SECOND_CURE, ROLLBACK)]


@pytest.fixture
def reviewer():
    return Councillor(flaws=dict(FLAWS))


@pytest.fixture
def audit(project, reviewer):
    def run(text=SOUND, raised=None, **options):
        for seat, findings in (raised or {}).items():
            blocks = any(finding["grade"] in ("critical", "high") for finding in findings)
            reviewer.script[seat, "audit"] = critique(*findings, verdict="revise" if blocks else "ship")
        return project.review(text=text, **{"council": "audit", "domains": EXPERTS, **options})

    return run


@pytest.fixture
def rule(reviewer):
    def script(ruling, grade="high", mechanism="missed-assumption"):
        reviewer.script["challenge"] = lambda call: reviewer.challenges(call, mechanism)
        reviewer.script["ruling"] = lambda call: reviewer.rulings(call, ruling, grade)

    return script


def result(report):
    return sections(report)["Audit result"].partition(":")[0], report.outcome


@pytest.mark.parametrize(
    ("raised", "expected"),
    [
        ({}, ("PASS", "ship")),
        ({"data": [graded(GOAL, "medium")]}, ("PASS", "ship")),
        ({"data": HIGHS[:2], "api": HIGHS[:2]}, ("CONCERNS", "revise")),
        ({"data": [FATAL]}, ("CONCERNS", "revise")),
        ({"data": [FATAL], ADVOCATE: [FATAL], CHECKER: [FATAL]}, ("CONCERNS", "revise")),
        ({seat: [graded(GOAL, structural=True)] for seat in EXPERTS}, ("CONCERNS", "revise")),
        ({"data": HIGHS}, ("FAIL", "revise")),
        ({"data": [CRITICAL], "api": [CRITICAL]}, ("FAIL", "revise")),
        ({"data": [FATAL], "api": [CRITICAL]}, ("FAIL", "revise")),
        ({"data": [FATAL], "api": [FATAL]}, ("FAIL", "kill")),
    ],
)
def test_the_table_of_results(audit, raised, expected):
    assert result(audit(raised=raised)) == expected


@pytest.mark.parametrize(
    ("ruling", "grade", "expected", "group"),
    [
        ("confirmed", "low", ("FAIL", "kill"), "Confirmed, raised by several seats"),
        ("disputed", "critical", ("CONCERNS", "revise"), "Disputed"),
        ("downgraded", "high", ("CONCERNS", "revise"), "Confirmed, raised by several seats"),
        ("downgraded", "medium", ("PASS", "ship"), "Downgraded"),
        ("withdrawn", "critical", ("PASS", "ship"), "Withdrawn"),
    ],
)
def test_a_ruling_on_a_challenged_finding(audit, rule, ruling, grade, expected, group):
    rule(ruling, grade)
    report = audit(raised={"data": [FATAL], "api": [FATAL]})
    review, shown = report.reviews[0], sections(report)[group]
    assert result(report) == expected
    assert (said(ADVOCATE, "challenge") in shown) == (ruling != "confirmed")
    assert (FATAL["failure"] in shown) == (ruling == "disputed")
    assert len((*review.blockers, *review.advice, *review.refuted)) == 1


@pytest.mark.parametrize("ruling", ["withdrawn", "downgraded", "disputed"])
def test_a_challenge_without_a_mechanism_softens_nothing(audit, rule, reviewer, model, ruling):
    rule(ruling, "low", mechanism="none")
    reviewer.script[CHECKER, "challenge"] = lambda call: reviewer.challenges(call, "does-not-apply")
    assert result(audit(raised={"data": HIGHS})) == ("FAIL", "revise")
    assert "has no challenge that counts" in model.calls[-1].prompt


def test_an_unchallenged_finding_cannot_be_withdrawn_along_with_another(audit, reviewer):
    challenge = {"ids": ["F1"], "argument": "The text answers it.", "mechanism": "other-explanation"}
    reviewer.script["challenge"] = {"challenges": [challenge]}
    flaw = {"findings": ["F1", "F2"], "ruling": "withdrawn", "grade": "high", "reason": "Answered."}
    reviewer.script["ruling"] = {"blockers": [flaw]}
    assert audit(raised={"data": HIGHS[:2]}).outcome == "revise"


def test_only_serious_findings_are_challenged_and_the_report_groups_them(audit, model):
    report = audit(raised={"data": [HIGHS[0], graded(GOAL, "low", title="A nit")], CHECKER: [HIGHS[2]]})
    calls = at(model.calls, "challenge")
    assert calls.keys() == {ADVOCATE, CHECKER}
    assert [item["quotes"] for item in calls[ADVOCATE].data("findings")] == [[CURE], [ROLLBACK]]
    assert "(data; high confidence)" in sections(report)["Confirmed, raised by one seat"]
    assert f"({CHECKER}; high confidence)" in sections(report)["Integration"]
    assert said(CHECKER, "challenge") in sections(report)["Integration"]
    assert [remark.title for remark in report.reviews[0].advice] == ["LOW: A nit"]


def test_with_nothing_serious_there_is_no_challenge_round(audit, model):
    assert audit(intensity="thorough").outcome == "ship"
    assert list(map(step_of, model.calls)) == ["audit"] * 5 + ["ruling"]


def test_a_failed_challenge_refutes_nothing(audit, rule, reviewer):
    rule("withdrawn")
    reviewer.script[ADVOCATE, "challenge"] = HttpError(400)
    review = audit(raised={ADVOCATE: [CRITICAL]}).reviews[0]
    assert (review.verdict, [seat.name for seat in review.seats if seat.error]) == ("revise", [ADVOCATE])


def test_a_failed_coordinator_refutes_nothing(audit, rule, reviewer):
    rule("withdrawn")
    reviewer.script["ruling"] = HttpError(400)
    assert result(audit(raised={"data": [FATAL], "api": [FATAL]})) == ("FAIL", "kill")


def test_a_checker_that_fails_in_the_challenge_round_prevents_a_ship(audit, rule, reviewer):
    rule("withdrawn")
    reviewer.script[CHECKER, "challenge"] = HttpError(400)
    report = audit(FLAWED)
    assert report.outcome == "error"
    assert f"No answer from {CHECKER}" in report.message


class TestThorough:
    @pytest.fixture(autouse=True)
    def the_first_ruling_withdraws_one_of_two(self, rule, reviewer):
        def ruling(call):
            first, second = reviewer.rulings(call, "withdrawn")["blockers"] * (2 if "first_ruling" in call.task else 1)
            return {"blockers": [first, second | {"ruling": "confirmed"}]}

        rule("withdrawn")
        reviewer.script["ruling"] = ruling

    def test_challenges_only_the_survivors_again(self, audit, model):
        report = audit(TWICE_FLAWED, intensity="thorough")
        again = model.calls[-2]
        assert (again.seat, {item["quotes"][0] for item in again.data("findings")}) == (ADVOCATE, {SECOND_FLAW})
        assert report.outcome == "ship"
        assert {remark.quotes[0] for remark in report.reviews[0].refuted} == {FLAW, SECOND_FLAW}

    @pytest.mark.parametrize("step", ["challenge", "ruling"])
    def test_a_failed_second_pass_leaves_the_first_as_it_was(self, audit, reviewer, step):
        first = reviewer.script[step]
        reviewer.script[step] = lambda call: HttpError(400) if "first_ruling" in call.task else first(call)
        review = audit(TWICE_FLAWED, intensity="thorough").reviews[0]
        [blocker] = review.open_blockers
        assert (blocker.quotes, blocker.patch.hunks[0].after) == ([SECOND_FLAW], (SECOND_CURE,))
        assert review.seats[-1].error if step == "challenge" else review.caveats


@pytest.mark.parametrize(
    ("text", "domains"),
    [
        (SOUND, {"data", "distributed-systems"}),
        ("Should we raise prices to protect our margin?", {"finance"}),
        ("A new logo and palette for the brand.", {"brand"}),
        ("Shall we go?", {"general"}),
        ("The partition method splits a string. " * 100, {"general"}),
    ],
    ids=["a design", "a question", "a creative subject", "no cue", "one cue in another sense"],
)
def test_domains_are_detected_from_the_subject(text, domains):
    assert {domain.name for domain in detect(text)} == domains


def test_at_most_five_are_detected():
    assert len(detect("token schema queue rollout latency api revenue")) == 5


def test_a_fix_that_shifts_the_detected_domains_still_gets_a_follow_up(project, model):
    fixed = SOUND.replace(CURE, f"{CURE} It has a token, secret, password, credential, login and session.")
    assert detect(fixed) != detect(FLAWED)
    project.commit({PATH: FLAWED})
    project.review(council="audit")
    model.take()
    project.commit({PATH: fixed})
    assert project.review(council="audit").outcome == "ship"
    assert [call.seat for call in model.calls] == ["follow-up"]


@pytest.mark.parametrize(
    ("domains", "message"),
    [("data,tarot", "No audit domain named tarot. Choose from: arch"), ("data,api,ux,legal,brand,people", "at most 5")],
)
def test_domains_that_cannot_be_seated_are_refused(audit, domains, message):
    with pytest.raises(UsageError, match=message):
        audit(domains=domains)


def test_a_brainstorms_experts_get_the_brief_and_not_the_design(audit, model):
    report = audit(FLAWED, mode="brainstorm")
    assert (report.outcome, report.exit_code) == ("advice", 0)
    calls = at(model.calls, "proposing")
    assert set(calls) == set(EXPERTS)
    for call in calls.values():
        assert said("chair", "brief") in call.document
        assert FLAW not in call.prompt
        assert not any(said(seat, "proposing") in call.prompt for seat in EXPERTS)
    assert len(at(model.calls, "challenge")[ADVOCATE].data("proposals")) == 3
    assert sections(report)["Direction"] == said("chair", "direction")
    assert sections(report)["Proposals"].startswith("P1, The data way (data). Merged: ")


def test_a_proposal_that_the_lead_passes_over_is_shown_as_unsettled(audit, model, reviewer):
    reviewer.script["direction"] = {"dispositions": []}
    assert sections(audit(mode="brainstorm"))["Proposals"].count("Not settled.") == 3
    assert "P3 has no disposition" in model.calls[-1].prompt


def test_research_keeps_every_observation_with_real_evidence_and_no_other(audit, reviewer):
    seen = {"data": GOAL, "api": "This sentence is nowhere to be found."}
    for seat, quote in seen.items():
        observation = {"observation": f"Seen by {seat}", "quotes": [quote], "confidence": "low"}
        reviewer.script[seat, "observing"] = {"observations": [observation]}
    reviewer.script["survey"] = {"observations": [], "gaps": ["The load."], "contradictions": ["A, yet B."]}
    report = audit(mode="research")
    shown = sections(report)
    assert (report.outcome, report.reviews[0].unlocated_advice) == ("advice", 1)
    assert f"data (low confidence): Seen by data. Evidence: \u201c{GOAL}\u201d (line 5)." in shown["Observations"]
    assert "Seen by api" not in shown["Observations"]
    assert (shown["Gaps"], shown["Contradictions"]) == ("The load.", "A, yet B.")


@pytest.mark.parametrize(
    ("mode", "failing"),
    [
        ("brainstorm", ("data", "proposing")),
        ("brainstorm", (ADVOCATE, "challenge")),
        ("brainstorm", "direction"),
        ("research", ("data", "observing")),
        ("research", "survey"),
    ],
)
def test_an_advisory_mode_that_loses_a_call_is_an_error(audit, reviewer, mode, failing):
    reviewer.script[failing] = HttpError(400)
    assert audit(mode=mode).exit_code == 4


def test_advice_leaves_a_red_verdict_standing(project, model):
    project.commit({PATH: FLAWED})
    project.review(council="audit")
    assert project.review(council="audit", mode="research").outcome == "advice"
    model.take()
    assert project.review(council="audit").outcome == "revise"
    assert model.calls == []


def test_a_route_cannot_choose_a_mode(project):
    project.on_main({".council.yml": "routes:\n  - paths: [docs/]\n    council: audit\n    mode: brainstorm\n"})
    with pytest.raises(UsageError, match="flag only"):
        project.review()
