"""What each trial gave, kept a line at a time so that an interrupted evaluation can go on."""

import threading
from pathlib import Path

from pydantic import ValidationError

from council_review.core.data import Data
from council_review.core.errors import UsageError
from council_review.core.outcome import Usage
from council_review.core.review import RawReply, Verdict

_OPENING = '{"council_eval":1,'


class Objection(Data):
    title: str
    quotes: tuple[str, ...]
    raised_by: tuple[str, ...] = ()


class Judgement(Data):
    verdict: Verdict | None = None
    blockers: tuple[Objection, ...] = ()
    error: str = ""
    """Why there is no verdict, or what was missing from the council that gave it."""


class Trial(Data):
    """One case, judged once. It holds no label, so a corrected label costs no call."""

    council_eval: int = 1
    key: str
    """A digest of the text, the policy, the models, the prompts and the repeat's number."""
    case: str
    judgements: dict[str, Judgement]
    """By judge: the council with `minority_blocks` on and off, or the baseline."""
    failed: bool
    """Some call failed, so the next run tries it again."""
    usage: Usage = Usage()
    replies: tuple[RawReply, ...] = ()


class Results:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self.trials = {trial.key: trial for trial in self._stored()}

    def is_done(self, key: str) -> bool:
        return key in self.trials and not self.trials[key].failed

    def check_writable(self) -> None:
        self._append(b"")

    def add(self, trial: Trial) -> None:
        with self._lock:
            self.trials[trial.key] = trial
            self._append(trial.model_dump_json().encode() + b"\n")

    def _stored(self) -> list[Trial]:
        foreign = f"{self.path} is not a results file of this version of council-review. Give --results another name."
        try:
            text = self.path.read_text("utf-8-sig", "replace")
        except FileNotFoundError:
            return []
        except OSError as error:
            raise UsageError(f"{self.path} cannot be read ({error.strerror}). Give --results another name.") from error
        trials = []
        for line in filter(None, text.split("\n")):
            if not _OPENING.startswith(line[: len(_OPENING)]):
                raise UsageError(foreign)
            try:
                trials.append(Trial.model_validate_json(line))
            except ValidationError:
                continue  # A run was killed while it wrote this line. The trial is still owed.
        return trials

    def _append(self, data: bytes) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a+b") as file:
                file.seek(max(file.tell() - 1, 0))
                file.write(data if file.read(1) in (b"", b"\n") else b"\n" + data)
        except OSError as error:
            raise UsageError(
                f"{self.path} cannot be written ({error.strerror}). Give --results another name."
            ) from error
