"""Who takes part in a debate: members that the user supplies, or that a model writes for the subject."""

import re
from collections.abc import Sequence
from itertools import count

from council_review.core.errors import UsageError
from council_review.core.review import Seat
from council_review.councils.prompting import as_data, prompt
from council_review.councils.replies import Shape, described

WRITTEN = 4
FEWEST, MOST = 2, 6

# Progress lines and reports give these names to calls that are no seat.
_RESERVED = ("casting", "synthesis", "follow-up")


class Member(Shape):
    name: str = described("The role in one to three words, such as on-call-engineer. Never a person's name.")
    role: str = described("What this member answers for, in a sentence.")
    stance: str = described("What this member wants and fears, in a sentence.", "")
    pushes_on: str = described("The part of the subject that this member will test, in a sentence.", "")

    def seat(self) -> Seat:
        """The subject may have shaped every word of a member, so all but its short name is fenced as data."""
        card = as_data("member", self.model_dump(exclude={"name"}, exclude_defaults=True))
        return Seat(name=self.name, brief=prompt("debate/member", card=card))


class Cast(Shape):
    members: list[Member]

    def faults(self) -> list[str]:
        return [f"`members` needs {WRITTEN} entries."] if len(self.members) < WRITTEN else []

    def seated(self) -> list[Member]:
        """No more than the run was priced for, each under a name of its own."""
        members: list[Member] = []
        for member in self.members[:WRITTEN]:
            taken = {*_RESERVED, *(other.name for other in members)}
            first = _short(member.name) or "member"
            name = next(name for n in count(1) if (name := first if n == 1 else f"{first}-{n}") not in taken)
            members.append(member.model_copy(update={"name": name}))
        return members


def supplied(lines: Sequence[str]) -> list[Member]:
    if lines and not FEWEST <= len(lines) <= MOST:
        raise UsageError(
            f"A debate needs {FEWEST} to {MOST} members, not {len(lines)}. Give each with its own --member, or give "
            "none to have them written for the topic."
        )
    members: dict[str, Member] = {}
    for line in lines:
        given, _, role = line.partition(":")
        name = _short(given)
        if not name or not role.strip():
            raise UsageError(f'The member {line[:60]!r} needs a name and a role. Write "Name: role and stance".')
        if name in members or name in _RESERVED:
            raise UsageError(f"The name `{name}` is already taken in this debate. Give that member another.")
        members[name] = Member(name=name, role=role.strip())
    return list(members.values())


def _short(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.lower())[:4])[:32].strip("-")
