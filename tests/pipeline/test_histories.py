"""Seeded histories of edits, outages and rebases, against a model that always finds something new in old text."""

import random
import re
from dataclasses import dataclass, field

import pytest

from tests.samples import PATH
from tests.standins.anthropic import HttpError
from tests.standins.reviewer import Reviewer, finding

SEATS = ("skeptic", "pragmatist", "strategist")
SENTENCE = re.compile(r"(?:Base|Step|Flawed|Mended) \d+ goes here\.")


@dataclass
class Restless(Reviewer):
    """Blocks every `Flawed` sentence, and also one sentence that it was told has not changed."""

    rng: random.Random = None
    down: set = field(default_factory=set)
    read: dict = field(default_factory=lambda: {seat: set() for seat in (*SEATS, "follow-up", "chair")})
    ruled: set = field(default_factory=set)

    def __call__(self, call):
        if call.seat in self.down:
            return HttpError(400)
        everything = SENTENCE.findall(call.document)
        in_scope = set(everything) if "# The change" not in call.prompt else set()
        for passage in call.fenced("added"):
            ends = SENTENCE.findall(passage)
            in_scope |= set(everything[everything.index(ends[0]) : everything.index(ends[-1]) + 1])
        self.read[call.seat] |= in_scope
        self.flaws = {text: text.replace("Flawed", "Mended") for text in everything if text.startswith("Flawed")}
        reply = self.honest(call)
        self.ruled |= {ruling["id"] for ruling in reply.get("rulings", ())}
        if "findings" in reply and (old := sorted(set(everything) - in_scope)):
            reply["findings"].append(finding(self.rng.choice(old), title="Invented"))
            reply["verdict"] = "revise"
        return reply


class History:
    def __init__(self, project, seed):
        self.project, self.rng = project, random.Random(seed)
        self.numbers = iter(range(1000, 9999))
        self.base = [self.sentence("Base") for _ in range(self.rng.choice([0, 6]))]
        self.own = [self.sentence(self.rng.choice(["Step", "Step", "Flawed"])) for _ in range(8)]
        self.move_base()

    def sentence(self, kind):
        return f"{kind} {next(self.numbers)} goes here."

    def move_base(self):
        self.project.git("reset", "--hard")
        self.project.git("clean", "-fd")
        if self.base:
            self.project.on_main({PATH: "\n\n".join(self.base) + "\n"})

    def edit(self):
        own, rng = self.own, self.rng
        kind = rng.choice(["add", "flaw", "delete", "rewrite", "rebase", "nothing"])
        if kind in ("add", "flaw"):
            own.insert(rng.randrange(len(own)), self.sentence("Step" if kind == "add" else "Flawed"))
        elif kind == "delete" and len(own) > 3:
            own.pop(rng.randrange(len(own)))
        elif kind == "rewrite":
            own[len(own) // 3 :] = [self.sentence(rng.choice(["Step", "Step", "Flawed"])) for _ in range(8)]
        elif kind == "rebase" and self.base:
            self.base.append(self.sentence("Base"))
            self.move_base()

    def fix(self, blockers):
        for blocker in blockers:
            (flaw,) = blocker.quotes
            cure = self.rng.choice([flaw.replace("Flawed", "Mended"), self.sentence("Step")])
            self.own = [cure if text == flaw else text for text in self.own]

    def review(self):
        self.project.write({PATH: "\n\n".join(self.base + self.own) + "\n"})
        return self.project.review(n=len(SEATS)).reviews[0]


@pytest.mark.parametrize("seed", range(30))
def test_histories_converge_and_never_ship_unread_text(project, model, seed):
    history = History(project, seed)
    judge = model.answer = Restless(rng=random.Random(seed))
    last, supplied = None, set()
    for _ in range(9):
        fixing = last is not None and last.verdict == "revise" and history.rng.random() < 0.6
        if fixing:
            history.fix(last.open_blockers)
            supplied |= {b.quotes[0].replace("Flawed", "Mended") for b in last.open_blockers}
        elif last is not None:
            history.edit()
        judge.down = set() if fixing else {s for s in judge.read if history.rng.random() < 0.12}
        judge.ruled.clear()
        review = history.review()

        assert all(blocker.quotes[0].startswith("Flawed") for blocker in review.blockers)
        if fixing:
            assert review.verdict == "ship"
        now_open = {blocker.id for blocker in review.open_blockers}
        assert {blocker.id for blocker in (last.open_blockers if last else ())} <= now_open | judge.ruled
        if review.verdict == "ship":
            assert not [text for text in history.own if text.startswith("Flawed")]
            for seat in SEATS:
                assert set(history.own) <= judge.read[seat] | judge.read["follow-up"] | supplied
        last = review
