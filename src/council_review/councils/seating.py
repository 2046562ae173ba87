"""Which model sits in which seat."""

from collections.abc import Sequence

from council_review.core.errors import UsageError
from council_review.core.review import Seat
from council_review.settings.schema import Policy

_PREFERRED = {"gemini": ("researcher", "futurist")}
_USUALLY_PREFERRED = ("skeptic", "operator")


def with_models(seats: Sequence[Seat], policy: Policy) -> tuple[Seat, ...]:
    """Apply `seat_models`, and give exactly one seat to the `mixed` vendor."""
    if policy.single_context:
        if policy.mixed:
            raise UsageError(
                f"With --single-context one call plays every seat, so --mixed has none to give to {policy.mixed}. "
                "Drop one of the two."
            )
        return tuple(seat.but(model="") for seat in seats)
    models = {seat.name: policy.seat_models.get(seat.name, seat.model) for seat in seats}
    if policy.mixed and seats:
        preferred = _PREFERRED.get(policy.mixed, _USUALLY_PREFERRED)
        models[next((name for name in preferred if name in models), seats[-1].name)] = policy.mixed
    return tuple(seat.but(model=models[seat.name]) for seat in seats)
