"""A council of independent model critics for design documents.

report = council_review.review(diff="main")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from council_review.api import forecast, review
    from council_review.core.errors import CouncilError, UsageError
    from council_review.core.forecast import Forecast
    from council_review.core.outcome import Report
    from council_review.core.review import Blocker, Review

__all__ = ["Blocker", "CouncilError", "Forecast", "Report", "Review", "UsageError", "forecast", "review"]

_HOMES = {
    "review": "api",
    "forecast": "api",
    "CouncilError": "core.errors",
    "UsageError": "core.errors",
    "Forecast": "core.forecast",
    "Report": "core.outcome",
    "Review": "core.review",
    "Blocker": "core.review",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` loads almost nothing."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
