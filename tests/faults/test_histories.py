"""The short fault run. `python -m tests.faults` is the long one."""

from collections import Counter

import pytest

from council_review.github import reconcile, suggestions
from council_review.github.gate import Gate, Signal
from tests.faults.history import play
from tests.faults.weather import EVERY_FAULT


def test_no_invariant_breaks_under_any_fault():
    tally = Counter()
    for seed in range(40):
        assert play(seed, tally) == []
        if tally["reviews"] >= 20 and all(tally[name] for name in (*EVERY_FAULT, "records")):
            return
    pytest.fail(f"Some faults never happened: {tally}")


@pytest.mark.parametrize(
    ("owner", "name", "broken", "found"),
    [
        (reconcile, "signal_of", lambda *_: Signal("success", "ship"), "success on"),
        (suggestions, "login_of", lambda _: "nobody", "duplicate suggestion"),
        (Gate, "publish", lambda *_: None, "left pending"),
    ],
)
def test_the_oracle_notices_a_broken_product(monkeypatch, owner, name, broken, found):
    monkeypatch.setattr(owner, name, broken)
    assert any(found in violation for seed in range(10) for violation in play(seed, Counter()))
