"""Requests, replies and refusals as they cross the socket."""

import json
from dataclasses import dataclass, field
from email.message import Message

DOCUMENTATION = "https://docs.github.com/rest"


@dataclass
class Request:
    """Also an entry in the request log."""

    kind: str  # "api" or "git"
    method: str
    target: str  # as it was sent, with any prefix and the query
    path: str  # decoded, without either
    query: dict[str, str]
    headers: Message = field(repr=False)
    body: bytes = field(repr=False)
    status: int | None = None  # stays None if the connection was dropped

    @property
    def json(self):
        return json.loads(self.body) if self.body else None


@dataclass
class Reply:
    status: int
    body: object = None  # bytes are sent as they are, anything else as JSON
    headers: dict[str, str] = field(default_factory=dict)


def error_reply(status, message, *, errors=None, headers=None):
    body = {"message": message, "documentation_url": DOCUMENTATION, "status": str(status)}
    return Reply(status, body | ({"errors": errors} if errors else {}), headers or {})


class Refusal(Exception):
    def __init__(self, status, message, **details):
        super().__init__(message)
        self.reply = error_reply(status, message, **details)


def not_found():
    return Refusal(404, "Not Found")


def invalid(resource, message, field=None):
    error = {"resource": resource, "code": "custom", "message": message} | ({"field": field} if field else {})
    return Refusal(422, "Validation Failed", errors=[error])
