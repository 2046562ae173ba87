"""Blobs, trees, commits and refs."""

import base64
from urllib.parse import quote

from .. import render
from ..gitstore import GitError
from ..routing import route
from ..wire import Refusal, not_found


def decode_base64(text):
    try:
        return base64.b64decode(text.replace("\n", ""), validate=True)
    except ValueError:
        raise Refusal(422, "content is not valid Base64") from None


def refuse_if_protected(gh, ref, status):
    if ref.removeprefix("refs/heads/") in gh.protected:
        reason = "Changes must be made through a pull request."
        raise Refusal(status, f"Protected branch update failed for {ref}.\n\n{reason}")


def _object(call, name, kind):
    sha = call.gh.git.resolve(name, kind)
    if sha is None:
        raise not_found() if call.request.method == "GET" else Refusal(422, f"{name} is not a valid {kind}")
    return sha


def _exact(call, sha, kind):
    """Unlike `_object`, takes no branch in place of a commit, and no commit in place of a tree."""
    if call.gh.git.resolve(sha, kind) != sha:
        raise Refusal(422, f"{kind.capitalize()} SHA does not exist or is not a {kind} object")
    return sha


@route("POST", "/git/blobs", "contents", "ShortBlob", "ReposOwnerRepoGitBlobsPostBody")
def create_blob(call):
    content = call.body["content"]
    raw = decode_base64(content) if call.body.get("encoding") == "base64" else content.encode()
    sha = call.gh.git.write_blob(raw)
    call.gh.clock.tick()
    return {"sha": sha, "url": f"{call.gh.repo_url}/git/blobs/{sha}"}


@route("GET", "/git/blobs/([^/]+)", "contents", "Blob")
def get_blob(call, name):
    sha = _object(call, name, "blob")
    raw = call.gh.git.blob(sha)
    return {
        "sha": sha,
        "node_id": f"B_{sha}",
        "url": f"{call.gh.repo_url}/git/blobs/{sha}",
        "size": len(raw),
        "encoding": "base64",
        "content": base64.encodebytes(raw).decode(),
    }


def _tree(gh, sha, *flags):
    entries = [
        {key: value for key, value in vars(entry).items() if key != "size" or entry.type == "blob"}
        | {"url": f"{gh.repo_url}/git/{entry.type}s/{entry.sha}"}
        for entry in gh.git.entries(sha, *flags)
    ]
    return {"sha": sha, "url": f"{gh.repo_url}/git/trees/{sha}", "truncated": False, "tree": entries}


def _tree_changes(call, item):
    git, path = call.gh.git, item.get("path", "")
    if {"", ".", "..", ".git"} & set(path.split("/")):
        raise Refusal(422, "tree.path contains a malformed path component")
    if "mode" not in item or ("sha" in item) == ("content" in item):
        raise Refusal(422, "Must supply a tree.mode, and either tree.sha or tree.content")
    if "content" in item:
        return [(item["mode"], git.write_blob(item["content"].encode()), path)]
    if item["mode"] == "040000" and item["sha"]:
        inside = git.entries(_exact(call, item["sha"], "tree"), "-r")
        return [(entry.mode, entry.sha, f"{path}/{entry.path}") for entry in inside]
    return [(item["mode"], item["sha"], path)]


@route("POST", "/git/trees", "contents", "GitTree", "ReposOwnerRepoGitTreesPostBody")
def create_tree(call):
    base = _object(call, call.body["base_tree"], "tree") if "base_tree" in call.body else None
    changes = [change for item in call.body["tree"] for change in _tree_changes(call, item)]
    try:
        sha = call.gh.git.write_tree(base, changes)
    except GitError:
        raise Refusal(422, "Invalid tree info") from None
    call.gh.clock.tick()
    return _tree(call.gh, sha)


@route("GET", "/git/trees/(.+)", "contents", "GitTree")
def get_tree(call, name):
    flags = ("-r", "-t") if "recursive" in call.query else ()
    return _tree(call.gh, _object(call, name, "tree"), *flags)


@route("POST", "/git/commits", "contents", "GitCommit", "ReposOwnerRepoGitCommitsPostBody")
def create_commit(call):
    gh, body = call.gh, call.body
    parents = [_exact(call, parent, "commit") for parent in body.get("parents", [])]
    author = body.get("author", {}).get("name", call.identity.login)
    sha = gh.git.commit_tree(_exact(call, body["tree"], "tree"), parents, body["message"], author, gh.clock.tick())
    return render.git_commit(gh, gh.git.show(sha))


@route("GET", "/git/commits/([^/]+)", "contents", "GitCommit")
def get_commit(call, sha):
    return render.git_commit(call.gh, call.gh.git.show(_object(call, sha, "commit")))


def _ref(gh, ref):
    sha = gh.git.refs[ref]
    target = {"type": "commit", "sha": sha, "url": f"{gh.repo_url}/git/commits/{sha}"}
    return {"ref": ref, "node_id": f"R_{ref}", "url": f"{gh.repo_url}/git/{quote(ref)}", "object": target}


@route("GET", "/git/refs?/((?:heads|pull)/.+|tags/.+)", "contents", "GitRef")
def get_ref(call, name):
    if f"refs/{name}" not in call.gh.git.refs:
        raise not_found()
    return _ref(call.gh, f"refs/{name}")


@route("POST", "/git/refs", "contents", "GitRef", "ReposOwnerRepoGitRefsPostBody")
def create_ref(call):
    gh, ref = call.gh, call.body["ref"]
    if ref in gh.git.refs:
        raise Refusal(422, "Reference already exists")
    if not ref.startswith("refs/heads/") or gh.git.attempt("check-ref-format", ref).returncode:
        raise Refusal(422, f"{ref} is not a valid ref name.")
    refuse_if_protected(gh, ref, 422)
    try:
        gh.move_branch(ref.removeprefix("refs/heads/"), _exact(call, call.body["sha"], "commit"))
    except GitError:  # a branch "a" leaves no room for "a/b"
        raise Refusal(422, "Reference update failed") from None
    return _ref(gh, ref)


@route("PATCH", "/git/refs/heads/(.+)", "contents", "GitRef", "ReposOwnerRepoGitRefsRefPatchBody")
def update_ref(call, branch):
    gh, ref = call.gh, f"refs/heads/{branch}"
    if ref not in gh.git.refs:
        raise Refusal(422, "Reference does not exist")
    sha = _exact(call, call.body["sha"], "commit")
    refuse_if_protected(gh, ref, 422)
    if not call.body.get("force") and not gh.git.is_ancestor(gh.git.refs[ref], sha):
        raise Refusal(422, "Update is not a fast forward")
    gh.move_branch(branch, sha)
    return _ref(gh, ref)
