"""One line of `doctor`'s report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    level: Literal["ok", "warning", "problem"]
    subject: str
    message: str
