"""A dated Markdown report with front matter, for `--out`."""

import re
from collections.abc import Callable
from datetime import datetime
from itertools import count

import yaml

from council_review.core.outcome import Report
from council_review.report import markdown
from council_review.report.escaping import plain


def slug(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.lower()))[:50].strip("-") or "review"


def stem(report: Report, at: datetime, taken: Callable[[str], bool]) -> str:
    """A file name that no earlier report has."""
    first = f"{at:%Y-%m-%d}-{slug(report.reviews[0].title if report.reviews else '')}"
    return next(name for n in count(1) if not taken(name := first if n == 1 else f"{first}-{n}"))


def page(report: Report, at: datetime) -> str:
    subjects = [
        {"path": plain(r.path), "title": plain(r.title), "council": r.council, "verdict": r.verdict}
        for r in report.reviews
    ]
    fields = {"date": at.date(), "outcome": report.outcome, "commit": report.commit or None, "subjects": subjects}
    return f"---\n{yaml.safe_dump(fields, sort_keys=False, allow_unicode=True)}---\n\n{markdown.render(report)}"
