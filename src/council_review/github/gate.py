"""The required check: one commit status, or one check run, named `council-review`."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from council_review.core.data import counted, squash
from council_review.core.outcome import Report
from council_review.github.client import Client, GitHubError
from council_review.report import phrases
from council_review.report.escaping import inline, plain

NAME = "council-review"
REVIEWING = "Reviewing"
SUPERSEDED = "superseded: The pull request changed. If no run follows, comment /council review."
CUT_SHORT = "error: The run was cut short. Re-run it, or comment /council review."

GateState = Literal["failure", "error", "pending", "success"]
WORST_FIRST: tuple[GateState, ...] = ("failure", "error", "pending", "success")

# `neutral` and `skipped` would satisfy a required check.
_CONCLUSIONS = {"failure": "failure", "error": "failure", "pending": "action_required", "success": "success"}


@dataclass(frozen=True)
class Signal:
    state: GateState
    text: str
    url: str = ""


def signal_of(report: Report, url: str = "") -> Signal:
    states: dict[int, GateState] = {0: "success", 4: "pending" if report.outcome == "waiting" else "error"}
    ids = [blocker.id for review in report.reviews for blocker in review.open_blockers]
    waived = [b.id for review in report.reviews for b in review.blockers if b.state == "waived"]
    if report.outcome in ("revise", "kill"):
        detail = f"{counted(len(ids), 'blocker')} open ({', '.join(ids)})"
    elif report.outcome == "ship":
        detail = f"{', '.join(waived)} waived, no other blocker" if waived else "no blocker stands"
    elif report.outcome == "nothing-to-review":
        passed_over = ", ".join(f"{item.path} ({item.reason})" for item in report.skipped)
        detail = f"passed over {passed_over}" if passed_over else phrases.nothing_to_review(report)
    else:
        detail = report.message
    return Signal(states.get(report.exit_code, "failure"), f"{report.outcome.replace('-', ' ')}: {detail}", url)


class Gate:
    def __init__(self, client: Client, kind: str, run_url: str, note: Path | None = None) -> None:
        """While a commit is pending, `note` names it, for a later step to find if this one is killed."""
        self.kind = kind
        self.run_url = run_url
        self.login = ""
        """Who we are, once something has been published."""
        self._client = client
        self._note = note
        self._begun: dict[str, int] = {}

    def begin(self, commit: str) -> None:
        if commit in self._begun:
            return
        if self._note:
            self._note.write_text(json.dumps({"commit": commit, "kind": self.kind}))
        if self.kind == "status":
            self._begun[commit] = self._set_status(commit, Signal("pending", REVIEWING))
        else:
            self._begun[commit] = self._set_run(commit, Signal("pending", REVIEWING), status="in_progress")

    def publish(self, commit: str, signal: Signal) -> None:
        if self.kind == "status":
            self._set_status(commit, signal)
        else:
            self._set_run(commit, signal, status="completed", conclusion=_CONCLUSIONS[signal.state])
            # A run that could not read the config has set a status, and both must pass if both exist.
            with suppress(GitHubError):
                if self._status(commit):
                    self._set_status(commit, signal)
        self._begun.pop(commit, None)
        if self._note and not self._begun:
            self._note.unlink(missing_ok=True)

    def current(self, commit: str) -> tuple[str, str]:
        """The words and the link that the commit shows now."""
        if self.kind == "status":
            status = self._status(commit)
            return status.get("description") or "", status.get("target_url") or ""
        run = self._run(commit)
        return run.get("output", {}).get("title") or "", run.get("external_id") or ""

    def publisher(self, commit: str) -> str:
        """Who set what the commit shows now."""
        return _author(self._status(commit) if self.kind == "status" else self._run(commit))

    def is_ours(self, commit: str) -> bool:
        """Whether the commit still shows the pending state that this run set."""
        return self.current(commit) == (REVIEWING, self.run_url)

    def finalize(self) -> str:
        """Turn the pending state that a killed step left into an error, and give its commit."""
        if not self._note or not self._note.exists():
            return ""
        noted = json.loads(self._note.read_text())
        commit, self.kind = str(noted["commit"]), noted["kind"]
        if not self.is_ours(commit):
            return ""
        self.cut_short(commit)
        return commit

    def cut_short(self, commit: str) -> None:
        """End a pending state that no run will."""
        self._begun[commit] = self._run(commit)["id"] if self.kind == "check-run" else 0
        self.publish(commit, Signal("error", CUT_SHORT))

    def _status(self, commit: str) -> dict[str, Any]:
        statuses = self._client.pages(f"commits/{commit}/statuses")
        return next((status for status in statuses if status["context"].lower() == NAME), {})

    def _run(self, commit: str) -> dict[str, Any]:
        runs = self._client.get(f"commits/{commit}/check-runs", check_name=NAME)["check_runs"]
        return max(runs, key=lambda run: run["id"], default={})

    def _set_status(self, commit: str, signal: Signal) -> int:
        url = signal.url or self.run_url
        body = {"context": NAME, "state": signal.state, "description": _short(signal.text)}
        status = self._client.send("POST", f"statuses/{commit}", body | ({"target_url": url} if url else {}))
        self.login = _author(status)
        return int(status["id"])

    def _set_run(self, commit: str, signal: Signal, **progress: str) -> int:
        # GitHub ignores the `details_url` of a run that Actions makes, so the link goes in the summary.
        url = signal.url or self.run_url
        summary = inline(signal.text[:2000]) + (f"\n\n[The review]({url})" if url else "")
        body = {"external_id": url, "output": {"title": _short(signal.text), "summary": summary}, **progress}
        if commit in self._begun:
            run = self._client.send("PATCH", f"check-runs/{self._begun[commit]}", body)
        else:
            run = self._client.send("POST", "check-runs", body | {"name": NAME, "head_sha": commit})
        self.login = _author(run)
        return int(run["id"])


def _author(published: dict[str, Any]) -> str:
    app = published.get("app")
    return f"{app['slug']}[bot]" if app else str((published.get("creator") or {}).get("login", ""))


def _short(text: str) -> str:
    """A status takes 140 characters, and none beyond the basic plane."""
    line = re.sub("[\U00010000-\U0010ffff]", "\ufffd", squash(plain(text)).replace("`", ""))
    return line if len(line) <= 140 else line[:139] + "\u2026"
