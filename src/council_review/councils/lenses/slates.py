"""Lenses, the slates that they sit in, and what their files say about each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

from council_review.core.data import squash
from council_review.core.errors import UsageError
from council_review.core.review import Seat
from council_review.councils.prompting import prompt
from council_review.repo.personas import Persona, Personas, seat_name
from council_review.settings.schema import Policy

SLATES = {
    "default": ("munger", "taleb", "base-rates", "second-order-effects", "skeptic"),
    "fund-or-kill": ("thiel", "base-rates", "munger", "taleb"),
    "vendor-or-partner": ("munger", "taleb", "second-order-effects", "base-rates"),
    "public-claim": ("skeptic", "base-rates", "second-order-effects", "taleb"),
    "strategy-bet": ("thiel", "munger", "taleb", "base-rates", "second-order-effects", "skeptic"),
}
FEWEST, MOST = 4, 6


@dataclass(frozen=True)
class Lens:
    seat: Seat
    axis: str
    blind_to: tuple[str, ...]
    covers: tuple[str, ...] = ()
    """Blind spots of other lenses that this one sees."""
    contains: tuple[str, ...] = ()
    """The names of lenses whose objection this one already makes."""

    @property
    def name(self) -> str:
        return self.seat.name


def is_lens(persona: Persona) -> bool:
    return bool(_entries(persona, "scoring_axis") and _entries(persona, "blind_to"))


def chosen(policy: Policy, personas: Personas) -> tuple[Lens, ...]:
    names = list(dict.fromkeys(map(seat_name, policy.seats or SLATES[policy.decision])))
    lenses = tuple(map(_lens, personas.get_all(names)))
    if not FEWEST <= len(lenses) <= MOST:
        raise UsageError(
            f"The lenses council needs {FEWEST} to {MOST} different lenses, not {len(lenses)}. Change --seats, or "
            f"choose a slate with --decision: {', '.join(SLATES)}."
        )
    if pair := overlap(lenses):
        raise UsageError(
            f"The lens {pair[0]} already contains {pair[1]}, so one objection would be counted twice. Seat one of them."
        )
    return lenses


def overlap(lenses: Sequence[Lens]) -> tuple[str, str] | None:
    """A lens, and another at the table that it contains."""
    return next(((one.name, other.name) for one, other in permutations(lenses, 2) if other.name in one.contains), None)


def ignored(lenses: Sequence[Lens], scores: Mapping[str, int]) -> Lens | None:
    """The most alarmed of the lenses whose blind spot no other covers. Only those with a score count."""
    heard = [lens for lens in lenses if lens.name in scores]
    uncovered = [
        lens
        for lens in heard
        if not any(set(lens.blind_to) & set(other.covers) for other in heard if other is not lens)
    ]
    return max(uncovered, key=lambda lens: scores[lens.name], default=None)


def shared_blind_spots(lenses: Sequence[Lens]) -> list[str]:
    return [spot for spot in lenses[0].blind_to if all(spot in lens.blind_to for lens in lenses)]


def _lens(persona: Persona) -> Lens:
    if not is_lens(persona):
        raise UsageError(
            f"The persona {persona.name} is not a lens: its front matter needs `scoring_axis` and `blind_to`. "
            "`council-review personas` lists the lenses."
        )
    axis = ", ".join(_entries(persona, "scoring_axis"))
    blind_to, covers = (tuple(map(str.lower, _entries(persona, key))) for key in ("blind_to", "covers"))
    contains = tuple(seat_name(name) for entry in _entries(persona, "contains") for name in entry.split(","))
    brief = prompt("lenses/lens", worldview=persona.body, axis=axis, blind_to="; ".join(blind_to))
    return Lens(persona.seat().but(brief=brief), axis, blind_to, covers, contains)


def _entries(persona: Persona, key: str) -> list[str]:
    """A field of the front matter, which may be one phrase or a list."""
    value = persona.fields.get(key) or []
    entries = (squash(str(entry)).rstrip(".") for entry in (value if isinstance(value, list) else [value]))
    return list(filter(None, entries))
