"""Trouble on demand.

Each rule takes a method ("*" for any) and a regular expression that is searched for in the path, of API and
git requests alike. It lets `skip` matching requests by, then acts on `times` of them (None for all). The rule
is returned, and its `fired` says how often it acted.
"""

import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import formatdate
from http import HTTPStatus

from .wire import error_reply


@dataclass
class Rule:
    method: str
    pattern: str
    wrap: Callable  # given a function that serves the request, gives the reply, or None to hang up
    times: int | None = 1
    skip: int = 0
    fired: int = 0
    is_failure: bool = False

    def claims(self, request):
        if self.method not in ("*", request.method) or not re.search(self.pattern, request.path):
            return False
        if self.skip:
            self.skip -= 1
            return False
        if self.fired == self.times:
            return False
        self.fired += 1
        return True


class Faults:
    def __init__(self):
        self._rules = []
        self._lock = threading.Lock()

    def fail(self, method, pattern, status=502, *, stored=False, message=None, headers=None, **when):
        """Answers with `status`; with `stored`, only after the request has taken effect."""
        reply = error_reply(status, message or HTTPStatus(status).phrase, headers=headers)
        return self._replace(method, pattern, lambda: reply, stored, when)

    def drop(self, method, pattern, *, stored=False, **when):
        """Hangs up without an answer."""
        return self._replace(method, pattern, lambda: None, stored, when)

    def rate_limit(self, method, pattern, *, reset_in=1, status=403, **when):
        """The hourly limit. It resets by the real time, since that is what a client waits on."""

        def reply():
            now = int(time.time())
            headers = {
                "Date": formatdate(now, usegmt=True),
                "X-RateLimit-Remaining": "0",
                "X-RateLimit-Used": "1000",
                "X-RateLimit-Reset": str(now + reset_in),
            }
            return error_reply(status, "API rate limit exceeded for installation ID 1.", headers=headers)

        return self._replace(method, pattern, reply, False, when)

    def secondary_rate_limit(self, method, pattern, *, retry_after=1, status=403, **when):
        """With `retry_after=None` the header is left out, as GitHub sometimes does."""
        message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
        headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
        return self.fail(method, pattern, status, message=message, headers=headers, **when)

    def before(self, method, pattern, callback, **when):
        """Calls `callback()` while the request waits. It may push, comment or make requests of its own."""

        def wrap(serve):
            callback()
            return serve()

        return self._add(Rule(method, pattern, wrap, **when))

    def after(self, method, pattern, callback, **when):
        """Calls `callback()` once the reply is settled and before the client has it."""

        def wrap(serve):
            reply = serve()
            callback()
            return reply

        return self._add(Rule(method, pattern, wrap, **when))

    def clear(self):
        self._rules = []

    def apply(self, request, serve):
        """Older rules go first. A request meets any number of callbacks, but only one failure."""
        remaining = iter(list(self._rules))

        def proceed(failed):
            candidates = (rule for rule in remaining if not (failed and rule.is_failure))
            with self._lock:
                rule = next((rule for rule in candidates if rule.claims(request)), None)
            return rule.wrap(lambda: proceed(failed or rule.is_failure)) if rule else serve()

        return proceed(failed=False)

    def _replace(self, method, pattern, reply, stored, when):
        def wrap(serve):
            if stored:
                serve()
            return reply()

        return self._add(Rule(method, pattern, wrap, is_failure=True, **when))

    def _add(self, rule):
        self._rules.append(rule)
        return rule
