"""Path patterns, written as in `.gitignore` and matched in any letter case."""

from functools import cache
from typing import TYPE_CHECKING, Any

from council_review.core.errors import UsageError

if TYPE_CHECKING:
    from pathspec import PathSpec


def matches(patterns: tuple[str, ...], path: str) -> bool:
    return bool(patterns) and _compile(patterns).match_file(path.lower())


@cache
def _compile(patterns: tuple[str, ...]) -> "PathSpec[Any]":
    from pathspec import GitIgnoreSpec

    anchored = [p[1:] if p.startswith("./") else p for p in patterns]
    for pattern in patterns:
        if "{" in pattern and "," in pattern:
            raise UsageError(f"The pattern `{pattern}` uses braces, which are not expanded. List each pattern.")
    try:
        return GitIgnoreSpec.from_lines(pattern.replace("\\", "/").lower() for pattern in anchored)
    except ValueError as error:
        raise UsageError(f"{error}. Patterns in the config are written as in .gitignore.") from error
