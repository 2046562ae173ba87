"""What the councils with more to say than findings share: a seat's stand, and positions across rounds."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from council_review.core.data import squash
from council_review.core.verdict import has_quorum
from council_review.councils.council import Position
from council_review.councils.replies import Critique, Shape, ShapeT, described


class Stand(Critique):
    """Seats can all say ship and still choose differently, so the choice is a number that code can compare."""

    option: int = described(
        "The course that you back, counted in the order in which the input offers them: 1 for the first or only "
        "one (with your fixes, if you have any), 2 for the second, and 0 for none of them."
    )
    position: str = described("What should be done and why, in two or three sentences.")

    def agrees_with(self, other: "Stand") -> bool:
        return (self.option, self.verdict) == (other.option, other.verdict)


def replies_of(positions: Iterable[Position[ShapeT]]) -> dict[str, ShapeT]:
    """By seat, for the seats that answered."""
    return {position.seat.name: position.reply for position in positions if position.reply}


def can_decide(positions: Sequence[Position[Shape]]) -> bool:
    """Whether these positions can end in a verdict. If not, a further round would be paid for twice."""
    answered = sum(not position.error for position in positions)
    blocking = any(position.line().blocks for position in positions)
    return answered == len(positions) or (blocking and has_quorum(answered, len(positions)))


def with_failures(positions: Sequence[Position[ShapeT]], later: Iterable[Position[Shape]]) -> list[Position[ShapeT]]:
    """A seat that failed in a later round has failed. What it found before still counts."""
    errors = {position.seat.name: position.error for position in later if position.error}
    return [replace(p, reply=None, error=errors[p.seat.name]) if p.seat.name in errors else p for p in positions]


def sentence(text: str) -> str:
    """With a full stop, so that another can follow."""
    text = squash(text)
    return f"{text}." if text and text[-1] not in ".?!\u3002" else text


def told(*parts: tuple[str, str | Sequence[str]]) -> str:
    """`Label: text.` for each part that has any text."""
    texts = ((label, " ".join(map(sentence, [text] if isinstance(text, str) else text))) for label, text in parts)
    return squash(" ".join(f"{label}: {text}" for label, text in texts if text.strip()))
