"""Fetching over HTTP, handed to git http-backend."""

import re

from .tokens import ANONYMOUS
from .wire import Reply

GIT_PATH = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)")


def _refuse(status, text, headers=None):
    return Reply(status, text.encode(), {"Content-Type": "text/plain"} | (headers or {}))


def serve(gh, request):
    name, action = GIT_PATH.fullmatch(request.path).groups()
    authorization = request.headers.get("Authorization", "")
    identity = gh.tokens.identify(authorization)
    wrong_scheme = authorization and not authorization.lower().startswith("basic ")
    if identity is None or wrong_scheme or (identity is ANONYMOUS and gh.private):
        return _refuse(401, "Invalid username or token.", {"WWW-Authenticate": 'Basic realm="GitHub"'})
    if name.lower() != gh.full_name.lower() or not identity.may("contents", "read"):
        return _refuse(404, "Repository not found.")
    if "git-receive-pack" in (action, request.query.get("service")):
        return _refuse(403, "The stand-in serves fetches only.")
    variables = {
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROJECT_ROOT": str(gh.git.path.parent),
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        "PATH_INFO": f"/{gh.git.path.name}/{action}",
        "QUERY_STRING": request.target.partition("?")[2],
        "REQUEST_METHOD": request.method,
        "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        "CONTENT_LENGTH": str(len(request.body)),
    }
    # A refused fetch exits with a failure, but its output is still the answer that the client needs.
    output = gh.git.attempt("http-backend", stdin=request.body, env=variables).stdout
    head, _, body = output.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return Reply(int(headers.pop("Status", "200").split()[0]), body, headers)
