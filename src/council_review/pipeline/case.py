"""What one subject is owed: a council, a follow-up, its late seats, or nothing."""

from dataclasses import dataclass, replace
from typing import Literal

from council_review.core.carrying import carried_over, has_lost_its_text
from council_review.core.data import digest
from council_review.core.document import ContextItem, Document
from council_review.core.ledger import Entry
from council_review.core.patch import supplied
from council_review.core.ports import Tree
from council_review.core.review import Blocker, ContextUse, Review
from council_review.core.scope import Scope, change_since, whole_change
from council_review.core.sentences import Span
from council_review.councils.council import Plan
from council_review.councils.registry import council_named
from council_review.councils.seating import with_models
from council_review.models.vendors import Vendors
from council_review.repo.personas import Personas
from council_review.settings.schema import Policy

REWRITE = 1 / 3
"""An edit of more than this share of the text is too much for one follow-up call."""

# These only choose seats and models, which enter the policy's digest as they were resolved.
_RESOLVED = {"type", "panel", "skip", "n", "max_critics", "seats", "decision", "critic_model", "effort"}


@dataclass(frozen=True)
class Petition:
    """What a person asked of this run, beyond a review."""

    fresh: bool = False
    argument: str = ""
    disputed: tuple[str, ...] = ()
    """The blockers that the argument is about. Empty means every open one."""
    by: str = ""


@dataclass(frozen=True)
class Case:
    key: str
    document: Document
    policy: Policy
    plan: Plan
    policy_digest: str
    entry: Entry
    """The ledger's, brought up to date with today's line numbers."""
    scope: Scope = Scope()  # noqa: RUF009
    """The text on which a new blocker may rest."""
    edit: Scope = Scope()  # noqa: RUF009
    """All that changed since the last reading, the council's own patches included."""
    convene: Literal["no", "on the edit", "on the whole change"] = "no"
    judge: tuple[Blocker, ...] = ()
    fresh: bool = False
    argument: str = ""
    notes: tuple[str, ...] = ()
    context: tuple[ContextItem, ...] = ()
    context_use: tuple[ContextUse, ...] = ()
    files: Tree | None = None

    @property
    def needs_model(self) -> bool:
        late = bool(self.entry.owed) and not self.entry.review.open_blockers
        return self.convene != "no" or bool(self.judge) or late

    @property
    def size_bytes(self) -> int:
        return len(self.document.text.encode(errors="replace"))

    @property
    def models(self) -> list[str]:
        """Those that this run may call."""
        seats = (*self.entry.owed, *(self.plan.seats if self.convene != "no" else ()))
        critics = [seat.model or self.plan.critic_model for seat in seats]
        if self.convene != "no" and not self.plan.seats:
            critics = [self.plan.critic_model, *filter(None, [self.policy.mixed]), *self.policy.seat_models.values()]
        return list(dict.fromkeys([*critics, self.policy.synthesis_model])) if self.needs_model else []


def seat(
    key: str, document: Document, entry: Entry | None, policy: Policy, personas: Personas, vendors: Vendors
) -> Case:
    """The subject with its council resolved. Refuses seats that cannot be filled."""
    notes = []
    if policy.mixed and not vendors.is_available(policy.mixed):
        notes.append(f"The {policy.mixed} CLI is not installed, so the usual seats ran.")
        policy = policy.model_copy(update={"mixed": None})
    plan = council_named(policy.council).plan(policy, personas, document)
    plan = replace(
        plan,
        seats=with_models(plan.seats, policy),
        critic_model=policy.critic_model or plan.critic_model,
        effort=policy.effort or plan.effort,
    )
    names = [seat.name for seat in plan.seats]
    policy_digest = digest(
        policy.model_dump_json(exclude=_RESOLVED, exclude_defaults=True),
        plan.critic_model,
        plan.effort or "",
        *(f"{name}\n{' '.join(personas.custom_text(name).split())}" for name in sorted(names)),
    )
    notes += [*plan.notes, *personas.shadowed(names)]
    entry = carried_over(entry or Entry(review=Review(path=document.path)), document)
    return Case(key, document, policy, plan, policy_digest, entry, notes=tuple(notes))


def weigh(case: Case, petition: Petition, max_bytes: int) -> Case:
    """Decide what the case needs."""
    document, entry = case.document, case.entry
    reading, blockers = entry.reading, entry.review.open_blockers
    fresh = petition.fresh or entry.fresh_owed
    if case.size_bytes > max_bytes and not (reading and reading.matches(document)):
        # It will be refused, so it is not worth comparing.
        return replace(case, convene="on the whole change", scope=Scope((Span(0, len(document.text)),), whole=True))

    edit = change_since(reading, document) if reading else None
    if edit is None or reading is None or fresh or entry.policy != case.policy_digest:
        whole = whole_change(document)
        # Text that was added and taken out again is no difference from the base, yet it was approved.
        removed = tuple(dict.fromkeys((*whole.removed, *(edit.removed if edit else ()))))
        scope = replace(whole, removed=removed, whole=whole.whole and not removed)
        case = replace(case, convene="on the whole change", scope=scope, edit=whole if edit is None else edit)
    elif edit:
        patched = supplied((blocker.patch for blocker in blockers), document, reading.text)
        scope = (change_since(reading, document, patched) or Scope()) if patched else edit
        convene = bool(scope) and (not blockers or entry.review.verdict == "ship" or scope.share > REWRITE)
        case = replace(case, convene="on the edit" if convene else "no", scope=scope, edit=edit)

    moved = reading is not None and not reading.matches(document)
    judge = blockers if case.edit else tuple(b for b in blockers if moved and has_lost_its_text(b))
    return _with_argument(replace(case, judge=judge, fresh=fresh), petition)


def _with_argument(case: Case, petition: Petition) -> Case:
    if not petition.argument.strip():
        return case
    blockers = case.entry.review.open_blockers
    named = [b for b in blockers if not petition.disputed or b.id in petition.disputed]
    arguable = [b for b in named if case.document.digest not in b.argued]
    if arguable or (case.convene != "no" and not petition.disputed):
        judge = tuple(b for b in blockers if b in case.judge or b in arguable)
        return replace(case, judge=judge, argument=petition.argument.strip())
    if named:
        ids = ", ".join(blocker.id for blocker in named)
        note = f"{ids}: already argued for this text, so the argument was not heard. Change the text to go on."
    elif not petition.disputed:
        note = "No blocker is open, so there was nothing to argue."
    else:
        return case
    return replace(case, notes=(*case.notes, note))
