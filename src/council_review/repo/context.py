"""Fit what is read beside a document into its budget."""

from collections.abc import Iterable

from council_review.core.document import ContextItem, estimate_tokens
from council_review.core.review import ContextUse


def within_budget(items: Iterable[ContextItem], tokens: int) -> tuple[tuple[ContextItem, ...], tuple[ContextUse, ...]]:
    """The items that fit, in order, and an account of all of them. An item is sent whole or not at all."""
    sent = []
    uses: dict[str, ContextUse] = {}
    for item in items:
        if item.path in uses:
            continue
        cost = estimate_tokens(item.text)
        uses[item.path] = ContextUse(path=item.path, role=item.role, sent=cost <= tokens)
        if cost <= tokens:
            sent.append(item)
            tokens -= cost
    return tuple(sent), tuple(uses.values())
