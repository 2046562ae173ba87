import copy

import pytest
from jsonschema import Draft202012Validator

from council_review.models.local_schema import ROOMY, TINY, tighten

TEXT = {"type": "string"}
SENTENCES = ("Jobs are kept in memory.", 'No "job" is ever lost.')


def record(**fields):
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def array(items):
    return {"type": "array", "items": items}


def choice(*values):
    return {"type": "string", "enum": list(values)}


CRITIC = record(
    findings=array(
        record(
            severity=choice("blocker", "advice", "question"),
            structural={"type": "boolean"},
            title=TEXT,
            quotes=array(TEXT),
            failure=TEXT,
            fix=TEXT,
            same_as=TEXT,
        )
    ),
    verdict=choice("ship", "revise", "kill"),
    confidence=choice("low", "medium", "high"),
    risks=array(TEXT),
)


def finding(severity="blocker", **changes):
    words = {"title": "Lost jobs", "failure": "A restart", "fix": "Use a disk", "same_as": ""}
    return {"severity": severity, "structural": False, "quotes": [SENTENCES[0]], **words, **changes}


def allows(verdict, findings, bounds=ROOMY, quotable=SENTENCES):
    reply = {"findings": findings, "verdict": verdict, "confidence": "low", "risks": []}
    return Draft202012Validator(tighten(CRITIC, quotable, bounds)).is_valid(reply)


@pytest.mark.parametrize("bounds", [TINY, ROOMY])
@pytest.mark.parametrize("verdict", ["ship", "revise", "kill"])
@pytest.mark.parametrize("severities", [[], ["advice"], ["question"], ["blocker"]])
def test_the_verdict_must_agree_with_the_findings(bounds, verdict, severities):
    consistent = (verdict == "ship") != ("blocker" in severities)
    assert allows(verdict, [finding(severity) for severity in severities], bounds) == consistent


def test_a_blocker_may_be_followed_by_advice():
    assert allows("revise", [finding(), finding("advice")])


@pytest.mark.parametrize("bounds", [TINY, ROOMY])
@pytest.mark.parametrize(
    "flaw",
    [{"title": ""}, {"failure": " "}, {"fix": "x" * 601}, {"quotes": []}, {"quotes": ["Made up."]}],
)
def test_a_blocker_must_be_filled_in_bounded_and_quoted(bounds, flaw):
    assert not allows("revise", [finding(**flaw)], bounds)


def test_with_nothing_to_quote_a_quote_is_free_text():
    assert allows("revise", [finding(quotes=["Anything"])], quotable=())


def test_another_schema_only_gets_bounds():
    schema = record(groups=array(record(id=TEXT, ruling=choice("stands", "x" * 100))))
    before = copy.deepcopy(schema)
    validator = Draft202012Validator(tighten(schema, (), TINY))
    group = {"id": "F1", "ruling": "x" * 100}
    assert validator.is_valid({"groups": [group]})
    assert not validator.is_valid({"groups": [group, group]})
    assert schema == before
