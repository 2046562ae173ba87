"""The clients and settings of one run, built once and passed down."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from council_review.core.ports import OnProgress
from council_review.github.client import Client, GitHubError
from council_review.github.gate import Gate
from council_review.github.mirror import Mirror
from council_review.github.pulls import Comment, Pull
from council_review.github.site import Site
from council_review.github.thread import Thread
from council_review.models.vendors import Vendors
from council_review.settings.settings import Credentials, Settings


@dataclass
class Context:
    client: Client
    mirror: Mirror
    gate: Gate
    vendors: Vendors
    settings: Settings
    """Every layer but the repository's config."""
    config_path: str | None
    progress: OnProgress

    @property
    def site(self) -> Site:
        return self.client.site

    def thread(self, pull: Pull, *, writing: bool = False) -> Thread:
        def is_us(comment: Comment) -> bool:
            if self._user:
                return comment.author == self._user
            if comment.by_bot and writing and not self.gate.login:
                self.gate.begin(pull.head)
            return comment.author == self.gate.login

        return Thread(self.client, pull, is_us)

    @cached_property
    def _user(self) -> str:
        """Empty for an app's token, which cannot ask who it is. It finds that out by setting a status."""
        try:
            return str(self.client.get("/user")["login"])
        except GitHubError as error:
            if error.status in (401, 403):
                return ""
            raise


@contextmanager
def connect(
    site: Site,
    credentials: Credentials,
    settings: Settings,
    progress: OnProgress,
    *,
    config_path: str | None = None,
    run_url: str = "",
    note: Path | None = None,
) -> Iterator[Context]:
    with (
        closing(Client(site)) as client,
        tempfile.TemporaryDirectory(prefix="council-review-", ignore_cleanup_errors=True) as folder,
    ):
        gate = Gate(client, settings.config.gate, run_url, note)
        mirror = Mirror(client, Path(folder))
        yield Context(client, mirror, gate, Vendors(credentials), settings, config_path, progress)
