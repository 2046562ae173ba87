import pytest

import council_review
from council_review.core.errors import UsageError
from council_review.core.review import Seat
from council_review.councils.lenses.slates import SLATES, Lens, ignored, shared_blind_spots
from tests.samples import FLAWED, FLAWS, SOUND
from tests.standins.councils import SUMMARY, Councillor, at, said, sections

FOUR = SLATES["vendor-or-partner"]
INVERSION = "---\nquestion: How would it fail?\nscoring_axis: ways to fail\nblind_to: Upside.\n---\nThink backwards.\n"


@pytest.fixture
def reviewer():
    return Councillor(flaws=dict(FLAWS))


@pytest.fixture
def look(project):
    return lambda text=SOUND, **options: project.review(text=text, council="lenses", **options)


def lens(name, blind_to, covers=()):
    return Lens(Seat(name=name), "an axis", tuple(blind_to), tuple(covers))


def test_the_dissent_round_has_the_summary_and_not_the_transcript(look, model):
    look(FLAWED)
    seats = SLATES["default"]
    assert all(said(seat, "reading") in at(model.calls, "summary")["chair"].prompt for seat in seats)
    calls = at(model.calls, "dissent")
    assert set(calls) == set(seats)
    for call in calls.values():
        assert call.data("summary") == [*SUMMARY, "The median score is 3 of 10, where higher is more alarmed."]
        assert not any(said(seat, step) in call.prompt for seat in seats for step in ("reading", "dissent"))
        assert "Flaw in:" not in call.prompt


def test_a_long_summary_is_held_to_eight_lines(look, model, reviewer):
    reviewer.script["summary"] = {"lines": SUMMARY * 3}
    look()
    assert len(at(model.calls, "dissent")["taleb"].data("summary")) == 8


def test_seats_read_the_framed_decision_on_sonnet_at_medium_effort(look, model):
    look()
    call = at(model.calls, "reading")["taleb"]
    assert call.fenced("decision") == [said("chair", "framing")]
    assert "exposure to ruin" in call.task
    assert (call.body["model"], call.body["output_config"]["effort"]) == ("claude-sonnet-5-6", "medium")


def test_a_one_sentence_question_is_its_own_frame(project, model):
    options = {"question": "Should we buy a queue?", "council": "lenses"}
    forecast = council_review.forecast(cwd=project.root, env=project.env, **options)
    assert sections(project.review(**options))["The decision"] == "Should we buy a queue?"
    assert len(model.calls) == forecast.usage.calls == 12


def test_code_computes_the_median_and_the_ignored_lens_and_scores_never_gate(look, reviewer):
    scores = {"munger": 7, "taleb": 10, "second-order-effects": 8, "base-rates": 2}
    reviewer.script["reading"] = lambda call: {"score": scores[call.seat]}
    report = look(decision="vendor-or-partner")
    assert report.outcome == "ship"
    assert "median score is 7.5 of 10" in sections(report)["Scores"]
    assert "taleb 10 exposure to ruin" in sections(report)["Scores"]
    assert sections(report)["The lens being ignored"].startswith("second-order-effects, at 8 of 10")


def test_a_score_off_the_scale_fails_its_seat(look, reviewer):
    reviewer.script["taleb", "reading"] = {"score": 11}
    assert "`score` must be from 0 to 10" in look().message


def test_a_blind_spot_is_covered_only_by_another_lens_that_answered():
    one, two = lens("one", ["x", "z"], covers=["x", "y"]), lens("two", ["y", "z"])
    assert ignored([one, two], {"one": 1, "two": 9}) == one
    assert ignored([one, two], {"two": 9}) == two
    assert ignored([one, lens("two", ["y"], covers=["x"])], {"one": 1, "two": 9}) is None
    assert shared_blind_spots([one, two]) == ["z"]


def test_the_surviving_dissent_is_in_its_seats_own_words(look, reviewer):
    reviewer.script["taleb", "dissent"] = {"agrees": False, "text": "One region holds it all."}
    reviewer.script["synthesis"] = {"dissenter": "Taleb", "dissent": "A softer version."}
    assert look().reviews[0].dissent == "taleb: One region holds it all."


def test_an_owner_or_date_that_the_input_lacks_is_left_to_fill_in(look, reviewer):
    actions = [
        {"action": "Compare counts", "owner": "data team", "date": "1 March"},
        {"action": "Drop it", "owner": "Dat", "date": "Friday"},
    ]
    reviewer.script["synthesis"] = {"actions": actions}
    assert sections(look(f"{SOUND}\nThe Data\nteam reports by 1 March."))["The call"].splitlines()[1:] == [
        "Do: Compare counts. Owner: data team. By: 1 March.",
        "Do: Drop it. Owner: (to fill in). By: (to fill in).",
    ]


@pytest.mark.parametrize("slate", SLATES)
def test_every_slate_can_be_seated(project, slate):
    forecast = council_review.forecast(text=SOUND, cwd=project.root, env=project.env, council="lenses", decision=slate)
    assert tuple(seat.name for seat in forecast.subjects[0].seats) == SLATES[slate]


def test_a_repositorys_own_lens_sits_like_any(project, look, model):
    project.write({".council/personas/inversion.md": INVERSION})
    assert "inversion 3 ways to fail" in sections(look(seats=("inversion", *FOUR[1:])))["Scores"]
    assert "Think backwards." in at(model.calls, "reading")["inversion"].task


@pytest.mark.parametrize(
    ("seats", "message"),
    [
        (("inversion", *FOUR), "munger already contains inversion"),
        (("operator", *FOUR), "operator is not a lens"),
        (("nobody", *FOUR), "No persona named nobody"),
        (("taleb", *FOUR[:3]), "4 to 6 different lenses, not 3"),
        (("inversion", *SLATES["strategy-bet"]), "4 to 6 different lenses, not 7"),
    ],
)
def test_seats_that_cannot_sit_together_are_refused(project, look, seats, message):
    project.write({".council/personas/inversion.md": INVERSION})
    with pytest.raises(UsageError, match=message):
        look(seats=seats)
