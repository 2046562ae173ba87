"""Who a token is, and what it may do."""

import base64
from dataclasses import dataclass

from .wire import Refusal

ACTIONS_BOT = "github-actions[bot]"
SCOPES = ("contents", "pull_requests", "issues", "statuses", "checks")
LEVELS = ("none", "read", "write")
WRITING_ROLES = ("admin", "maintain", "write")


@dataclass(frozen=True)
class Identity:
    login: str
    is_app: bool
    scopes: dict[str, str]

    def may(self, scope, level):
        held = "read" if scope == "metadata" else self.scopes[scope]
        return LEVELS.index(held) >= LEVELS.index(level)

    def refusal(self, accepted):
        holder = "integration" if self.is_app else "personal access token"
        headers = {"X-Accepted-GitHub-Permissions": accepted} if accepted else {}
        return Refusal(403, f"Resource not accessible by {holder}", headers=headers)


ANONYMOUS = Identity("", False, dict.fromkeys(SCOPES, "read"))


class Tokens:
    def __init__(self, roles):
        self._roles = roles
        self._issued = {}
        self.actions = self.for_actions()
        self.read_only = self.for_actions(others="read")

    def for_actions(self, *, others="write", login=ACTIONS_BOT, **scopes):
        """A workflow's token, or with `login` another app's. Scopes not named get the level `others`."""
        return self._issue("ghs", login, True, others, scopes)

    def personal(self, login, *, others="write", **scopes):
        """A person's token. It writes only if that person can by now, and never writes a check run."""
        if self._roles.get(login) not in WRITING_ROLES:
            others = "read"
        return self._issue("github_pat", login, False, others, scopes | {"checks": "read"})

    def identify(self, authorization):
        """The holder of an Authorization header, or None for credentials that were never issued."""
        if not authorization:
            return ANONYMOUS
        scheme, _, secret = authorization.partition(" ")
        if scheme.lower() == "basic":
            try:
                secret = base64.b64decode(secret).decode().partition(":")[2]
            except ValueError:
                return None
        return self._issued.get(secret)

    def _issue(self, prefix, login, is_app, others, scopes):
        levels = dict.fromkeys(SCOPES, others) | scopes
        if len(levels) != len(SCOPES) or not set(levels.values()) <= set(LEVELS):
            raise ValueError(f"scopes are {SCOPES} and levels are {LEVELS}, not {levels}")
        token = f"{prefix}_standin{len(self._issued):04}"
        self._issued[token] = Identity(login, is_app, levels)
        return token
