"""Pull requests, comments and people, as far as the council needs to know them."""

from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import quote

from council_review.core.errors import UsageError
from council_review.github.client import Client, GitHubError

RECORDS_BRANCH = "council/records"
GHOST = "ghost"
"""GitHub's name for a deleted account."""


@dataclass(frozen=True)
class Pull:
    id: int
    number: int
    url: str
    title: str
    body: str
    author: str
    by_bot: bool
    labels: tuple[str, ...]
    draft: bool
    fork: bool
    branch: str
    head: str
    base: str
    default_branch: str
    updated_at: str
    closed_at: str
    merged: bool
    merged_by: str
    merge_commit: str

    @property
    def holds_records(self) -> bool:
        return self.branch == RECORDS_BRANCH and not self.fork

    @classmethod
    def of(cls, data: dict[str, Any]) -> Self:
        head, base = data["head"], data["base"]
        merged = bool(data.get("merged_at"))
        return cls(
            id=data["id"],
            number=data["number"],
            url=data["html_url"],
            title=data["title"],
            body=data["body"] or "",
            author=login_of(data),
            by_bot=(data["user"] or {}).get("type") == "Bot",
            labels=tuple(label["name"] for label in data["labels"]),
            draft=bool(data.get("draft")),
            fork=(head["repo"] or {}).get("id") != base["repo"]["id"],
            branch=head["ref"],
            head=head["sha"],
            base=base["ref"],
            default_branch=base["repo"]["default_branch"],
            updated_at=data["updated_at"],
            closed_at=data["closed_at"] if data["state"] == "closed" else "",
            merged=merged,
            merged_by=login_of(data, "merged_by") if data.get("merged_by") else "",
            merge_commit=(data.get("merge_commit_sha") or "") if merged else "",
        )


@dataclass(frozen=True)
class Comment:
    id: int
    url: str
    author: str
    by_bot: bool
    body: str
    created_at: str
    edited: bool

    @classmethod
    def of(cls, data: dict[str, Any]) -> Self:
        return cls(
            id=data["id"],
            url=data["html_url"],
            author=login_of(data),
            by_bot=(data["user"] or {}).get("type") == "Bot",
            body=data.get("body") or "",
            created_at=data["created_at"],
            edited=data["updated_at"] != data["created_at"],
        )


def login_of(data: dict[str, Any], key: str = "user") -> str:
    return str((data.get(key) or {}).get("login", GHOST))


def read_pull(client: Client, number: int) -> Pull:
    try:
        return Pull.of(client.get(f"pulls/{number}"))
    except GitHubError as error:
        if error.status != 404:
            raise
        raise UsageError(
            f"{client.site.repository} has no pull request {number} that can be seen. Check the number and, if the "
            "repository is private, set GITHUB_TOKEN."
        ) from None


def sharing_head(client: Client, pull: Pull) -> list[Pull]:
    """The other open pull requests at the same commit. A commit's own list of them can leave out forks."""
    others = map(Pull.of, client.pages("pulls", state="open"))
    return [other for other in others if other.head == pull.head and other.number != pull.number]


def permission(client: Client, login: str) -> str:
    """`admin`, `write`, `read` or `none`. A comment's `author_association` is no permission."""
    try:
        return str(client.get(f"collaborators/{quote(login)}/permission")["permission"])
    except GitHubError as error:
        if error.status == 404:
            return "none"
        raise
