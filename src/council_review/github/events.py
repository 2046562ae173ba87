"""From the event that woke the Action to what it is about. The payload is a hint: the rest is read live."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from council_review.core.errors import UsageError
from council_review.github.commands import WORD
from council_review.github.reconcile import Occasion
from council_review.github.thread import PREFIX

DEPENDABOT = "dependabot[bot]"
_QUEUE_REF = re.compile(r"/pr-(\d+)-[0-9a-f]+$")


@dataclass(frozen=True)
class AboutPull:
    number: int
    occasion: Occasion
    read_only: bool = False
    """GitHub may have withheld the secrets and the right to write."""
    closed: bool = False
    """It was closed at the time of the event, so this is the job that may commit, and has no key."""


@dataclass(frozen=True)
class AboutBranch:
    """A `workflow_run` payload lists no pull request for a fork."""

    head: str
    """`owner:branch`."""
    repository: int
    commit: str


@dataclass(frozen=True)
class AboutQueue:
    number: int
    commit: str


@dataclass(frozen=True)
class Sweep:
    pass


@dataclass(frozen=True)
class Nothing:
    why: str


Wake = AboutPull | AboutBranch | AboutQueue | Sweep | Nothing


def interpret(name: str, payload: Mapping[str, Any], *, actor: str, rerun: bool) -> Wake:
    match name:
        case "pull_request" | "pull_request_target":
            return _pull_request(name, payload, actor, rerun)
        case "issue_comment":
            return _comment(payload, rerun)
        case "workflow_run":
            return _workflow_run(payload["workflow_run"])
        case "merge_group":
            group = payload["merge_group"]
            if not (found := _QUEUE_REF.search(group["head_ref"])):
                raise UsageError(f"The queue's branch {group['head_ref']} names no pull request. Report this as a bug.")
            return AboutQueue(int(found[1]), group["head_sha"])
        case "workflow_dispatch" | "schedule":
            number = str((payload.get("inputs") or {}).get("pr") or "").strip().removeprefix("#")
            if number and not (number.isascii() and number.isdigit()):
                raise UsageError(f"The input `pr` should be a pull request's number, not {number[:40]!r}.")
            return AboutPull(int(number), Occasion()) if number else Sweep()
    raise UsageError(
        f"council-review has nothing to do on `{name}`. Use the triggers that `council-review init` writes."
    )


def _pull_request(name: str, payload: Mapping[str, Any], actor: str, rerun: bool) -> Wake:
    pull, action = payload["pull_request"], payload.get("action")
    fork = (pull["head"].get("repo") or {}).get("id") != pull["base"]["repo"]["id"]
    occasion = Occasion(retry=rerun or action not in ("edited", "labeled", "unlabeled"), before=payload.get("before"))
    read_only = actor == DEPENDABOT or (fork and name == "pull_request")
    return AboutPull(pull["number"], occasion, read_only, closed=pull["state"] == "closed")


def _comment(payload: Mapping[str, Any], rerun: bool) -> Wake:
    body = payload["comment"]["body"] or ""
    if "pull_request" not in payload["issue"]:
        return Nothing("The comment is not on a pull request.")
    if WORD not in body.lower() or body.startswith(PREFIX):
        return Nothing("The comment holds no command.")
    issue, occasion = payload["issue"], Occasion(comment=payload["comment"]["id"], retry=rerun)
    return AboutPull(issue["number"], occasion, closed=issue["state"] == "closed")


def _workflow_run(run: Mapping[str, Any]) -> Wake:
    source = run.get("head_repository")
    if run["event"] != "pull_request" or not source:
        return Nothing("The run that ended was not a pull request's.")
    if source["id"] == run["repository"]["id"] and (run.get("actor") or {}).get("login") != DEPENDABOT:
        return Nothing("The run that ended could publish its own result.")
    return AboutBranch(f"{source['owner']['login']}:{run['head_branch']}", source["id"], run["head_sha"])
