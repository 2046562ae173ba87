"""The clients and settings of one run, built once and passed down."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from council_review.core.ports import OnProgress, Tree
from council_review.github.client import Client, GitHubError
from council_review.github.gate import Gate
from council_review.github.mirror import Mirror
from council_review.github.pulls import Comment, Pull
from council_review.github.site import Site
from council_review.github.thread import Thread
from council_review.models.vendors import Vendors
from council_review.repo.config import read_config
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
    own_config: bool = False
    """`settings` holds a config from the command line, in place of the repository's."""

    @property
    def site(self) -> Site:
        return self.client.site

    def settings_in(self, tree: Tree, branch: str) -> Settings:
        if self.own_config:
            return self.settings
        return replace(self.settings, file=read_config(tree, path=self.config_path, where=branch))

    def thread(self, pull: Pull, *, writing: bool = False) -> Thread:
        """A reader also believes whoever set the check, since they had the right to."""

        def is_us(comment: Comment) -> bool:
            if not writing:
                return comment.author in (self.user, self.gate.publisher(pull.head))
            if self.user:
                return comment.author == self.user
            if comment.by_bot and not self.gate.login:
                self.gate.begin(pull.head)
            return comment.author == self.gate.login

        return Thread(self.client, pull, is_us)

    @cached_property
    def user(self) -> str:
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
