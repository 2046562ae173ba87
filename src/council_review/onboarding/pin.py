"""Which repository and commit a workflow's `uses:` names. The Action has no well-known address to fall back on."""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from council_review.repo.git import Git

# No GitHub account can begin with an underscore, so nobody can answer to this.
PLACEHOLDER = "__OWNER__/council-review@__COMMIT_SHA__"
PINNED = re.compile(r"[A-Za-z0-9][\w-]*/[\w.-]+@[0-9a-fA-F]{40}", re.ASCII)

_ON_GITHUB = re.compile(r"(?:[\w+]+://)?(?:[^/@]+@)?github\.com[:/]([\w-]+/[\w.-]+?)(?:\.git)?/?", re.I | re.ASCII)


def installed_pin() -> str | None:
    """`OWNER/REPO@SHA` for the place that this copy was installed from, if that is on GitHub."""
    try:
        record = metadata.distribution("council-review").read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        return None
    return pin_from(record) if record else None


def pin_from(direct_url: str) -> str | None:
    """`direct_url` is the text of an installer's direct_url.json (PEP 610)."""
    from urllib.request import url2pathname

    origin = json.loads(direct_url)
    commit = origin.get("vcs_info", {}).get("commit_id")
    if origin.get("subdirectory"):
        return None
    if origin["url"].startswith("file:"):
        return _pin_of_checkout(Path(url2pathname(urlsplit(origin["url"]).path)), commit or "HEAD")
    return _pin(origin["url"], commit)


def _pin_of_checkout(folder: Path, ref: str) -> str | None:
    if not (folder / ".git").exists():
        return None
    git = Git(folder)
    commit = git.commit(ref)
    for remote in sorted((git.line("remote") or "").split(), key=lambda name: name != "origin"):
        # A runner cannot fetch a commit that was never pushed.
        pushed = commit and git.line("for-each-ref", "--contains", commit, f"refs/remotes/{remote}")
        if pushed and (pin := _pin(git.line("remote", "get-url", remote) or "", commit)):
            return pin
    return None


def _pin(url: str, commit: str | None) -> str | None:
    found = _ON_GITHUB.fullmatch(url)
    return f"{found[1]}@{commit}" if found and commit else None
