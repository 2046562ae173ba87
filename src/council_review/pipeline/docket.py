"""What a run is to review, and what it passes over."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from council_review.core.document import ContextItem, Document
from council_review.core.encoding import UnreadableError, decode
from council_review.core.ledger import Entry, Event, Ledger
from council_review.core.outcome import Skipped
from council_review.core.ports import Change, Snapshot, Tree
from council_review.core.review import Review
from council_review.core.scope import likeness
from council_review.repo.selection import check_patterns, why_not_design
from council_review.settings.schema import Config

WHOLE_FILE = "file:"
"""Prefix of the ledger key of a file that is reviewed by name, outside any change."""

_SAME_DOCUMENT = 0.5


@dataclass(frozen=True)
class Docket:
    subjects: dict[str, Document]
    """By ledger key."""
    ledger: Ledger = field(default_factory=Ledger)
    unreadable: tuple[Review, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()
    context: tuple[ContextItem, ...] = ()
    """Read beside every subject, such as a description that is not itself reviewed."""
    files: Tree | None = None
    """The repository as the subjects see it."""
    accepted: Tree | None = None
    """The repository as the team has accepted it: the base branch."""
    commit: str = ""
    base: str = ""


def select(snapshot: Snapshot, config: Config, ledger: Ledger) -> Docket:
    """The changed design documents, with the ledger following any that were renamed."""
    check_patterns(config)
    entries = dict(ledger.entries)
    present = {change.path for change in snapshot.changes if change.status != "deleted"}
    orphans = {key for key, entry in entries.items() if key not in present and _is_changed_file(key, entry)}
    reasons = {change.path: why_not_design(change.path, config) for change in snapshot.changes}

    def has_blockers(key: str) -> bool:
        return key in entries and any(b.state in ("open", "removed") for b in entries[key].review.blockers)

    # A document with open blockers cannot escape them by moving out of the patterns.
    fugitives = any(map(has_blockers, orphans))
    wanted = [c for c in snapshot.changes if not reasons[c.path] or fugitives or has_blockers(c.path)]
    wanted = [c for c in wanted if c.status != "deleted" and not c.symlink]
    heads = snapshot.head.read(change.path for change in wanted)
    bases = snapshot.base.read(c.previous_path or c.path for c in wanted if c.status != "added")

    subjects, unreadable = {}, []
    for change in sorted(wanted, key=lambda change: change.path):
        path = change.path
        try:
            document = _document(change, heads, bases, config)
        except UnreadableError as error:
            if not reasons[path] or has_blockers(path):
                unreadable.append(Review(path=printable(path), error=str(error)))
            continue
        if path not in entries and (old_key := _former_name(document, {key: entries[key] for key in orphans})):
            orphans.remove(old_key)
            entries[path] = entries.pop(old_key)
        if document.digest == document.base_digest:
            reasons[path] = reasons[path] or _no_change(change, document)
        elif not reasons[path] or has_blockers(path):
            subjects[path] = document

    skipped = [
        Skipped(path=printable(c.path), reason=reasons[c.path] or ("a symlink" if c.symlink else "deleted"))
        for c in snapshot.changes
        if c.path not in subjects and (reasons[c.path] or c.symlink or c.status == "deleted")
    ]
    return Docket(
        subjects,
        ledger.but(entries=entries, latest=()),
        tuple(unreadable),
        tuple(skipped),
        files=snapshot.head,
        accepted=snapshot.target,
        commit=snapshot.commit,
        base=snapshot.base_name,
    )


def close_departed(docket: Docket, at: str) -> tuple[Ledger, list[str]]:
    """Close the blockers of subjects that have left the change, with a note for each. They reopen if it returns."""
    entries = dict(docket.ledger.entries)
    staying = {*docket.subjects, *(review.path for review in docket.unreadable)}
    events, notes = [], []
    for key, entry in docket.ledger.entries.items():
        if key in staying or entry.gone or key.startswith(WHOLE_FILE):
            continue
        blockers = tuple(
            b.but(state="removed", closed_at=docket.commit, reason="It left the change.") if b.state == "open" else b
            for b in entry.review.blockers
        )
        entries[key] = entry.but(gone=True, review=entry.review.but(blockers=blockers))
        if ids := ", ".join(blocker.id for blocker in entry.review.open_blockers):
            events.append(Event(at=at, action="removed", path=entry.review.path, commit=docket.commit, detail=ids))
            notes.append(f"{ids} closed as removed: {entry.review.path} is no longer in the change.")
    return docket.ledger.but(entries=entries, history=(*docket.ledger.history, *events)), notes


def printable(path: str) -> str:
    """A file name that is not UTF-8, with its odd bytes as escapes."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def beside(document: Document, others: Iterable[Document], extra: Sequence[ContextItem]) -> list[ContextItem]:
    return [*extra, *(ContextItem(o.path, "also under review", o.text) for o in others if o is not document)]


def _is_changed_file(key: str, entry: Entry) -> bool:
    return entry.review.kind == "document" and not key.startswith(WHOLE_FILE)


def _document(change: Change, heads: dict[str, bytes], bases: dict[str, bytes], config: Config) -> Document:
    path, previous = printable(change.path), change.previous_path
    if change.path not in heads:
        raise UnreadableError(f"{path} has changed but is not in the working tree. Check it out, then run this again.")
    # A file renamed into the patterns has never been judged as a design.
    arrived = previous is not None and why_not_design(previous, config) is not None
    try:
        base = "" if arrived else decode(bases.get(previous or change.path, b""), path).text
    except UnreadableError:
        base = ""
    return Document(path, decode(heads[change.path], path).text, base, previous_path=previous)


def _former_name(document: Document, orphans: dict[str, Entry]) -> str | None:
    if document.previous_path in orphans:
        return document.previous_path
    scores = [(likeness(entry.reading, document), key) for key, entry in orphans.items() if entry.reading]
    score, key = max(scores, default=(0.0, ""))
    return key if score >= _SAME_DOCUMENT else None


def _no_change(change: Change, document: Document) -> str:
    if not document.text.strip():
        return "empty"
    if change.previous_path:
        return f"only renamed, from {printable(change.previous_path)}"
    return "only white space, comments or image data changed"
