"""Files and folders by path."""

import base64
from urllib.parse import quote

from .. import render
from ..routing import route
from ..wire import Refusal, Reply, not_found
from .gitdata import decode_base64, refuse_if_protected

INLINE_BYTE_LIMIT = 1024 * 1024
FOLDER_LIMIT = 1000
TYPES = {"040000": "dir", "120000": "symlink", "160000": "submodule"}


def _entries(gh, commit):
    return {entry.path: entry for entry in gh.git.entries(commit, "-r", "-t")}


def _describe(gh, entry, ref):
    url = f"{gh.repo_url}/contents/{quote(entry.path)}?ref={quote(ref)}"
    git_url = f"{gh.repo_url}/git/{entry.type}s/{entry.sha}"
    page = f"{gh.html_url}/{entry.type}/{quote(ref)}/{quote(entry.path)}"
    return {
        "type": TYPES.get(entry.mode, "file"),
        "name": entry.path.rpartition("/")[2],
        "path": entry.path,
        "sha": entry.sha,
        "size": entry.size,
        "url": url,
        "git_url": git_url,
        "html_url": page,
        "download_url": None,
        "_links": {"self": url, "git": git_url, "html": page},
    }


@route("GET", "/contents(/.*|)", "contents", "ContentFile | ContentSymlink | ContentDirectoryItems")
def get_contents(call, path):
    gh, path = call.gh, path.strip("/")
    ref = call.query.get("ref", gh.default_branch)
    entries = _entries(gh, call.commit(ref))
    if path and path not in entries:
        raise not_found()
    if not path or entries[path].type == "tree":
        inside = [entry for entry in entries.values() if entry.path.rpartition("/")[0] == path]
        return [_describe(gh, entry, ref) for entry in inside[:FOLDER_LIMIT]]
    shape, raw = _describe(gh, entries[path], ref), gh.git.blob(entries[path].sha)
    if ".raw" in call.request.headers.get("Accept", ""):
        return Reply(200, raw, {"Content-Type": "application/vnd.github.raw"})
    if shape["type"] == "symlink":
        return shape | {"target": raw.decode()}
    if len(raw) > INLINE_BYTE_LIMIT:
        return shape | {"encoding": "none", "content": ""}
    return shape | {"encoding": "base64", "content": base64.encodebytes(raw).decode()}


@route("PUT", "/contents/(.+)", "contents", "FileCommit", "ReposOwnerRepoContentsPathPutBody")
def put_file(call, path):
    gh, body = call.gh, call.body
    branch = body.get("branch", gh.default_branch)
    if f"refs/heads/{branch}" not in gh.git.refs:
        raise Refusal(404, f"Branch {branch} not found")
    refuse_if_protected(gh, f"refs/heads/{branch}", 409)
    existing = _entries(gh, gh.tip(branch)).get(path)
    if existing and "sha" not in body:
        raise Refusal(422, 'Invalid request.\n\n"sha" wasn\'t supplied.')
    if existing and body["sha"] != existing.sha:
        raise Refusal(409, f"{path} does not match {body['sha']}")
    sha = gh.commit(branch, {path: decode_base64(body["content"])}, body["message"], author=call.identity.login)
    content = _describe(gh, _entries(gh, sha)[path], branch)
    content["download_url"] = f"{gh.html_url}/raw/{sha}/{quote(path)}"
    return Reply(200 if existing else 201, {"content": content, "commit": render.git_commit(gh, gh.git.show(sha))})
