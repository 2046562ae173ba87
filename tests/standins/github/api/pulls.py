"""Pull requests and their files."""

from .. import render
from ..diffs import pull_files
from ..routing import route
from ..state import Pull
from ..tokens import ACTIONS_BOT
from ..wire import Refusal, invalid, not_found
from .comments import check_length

FILE_LIMIT = 3000
ORDERS = {
    "created": lambda pull: pull.created_at,
    "updated": lambda pull: pull.updated_at,
    "popularity": lambda pull: len(pull.comments),
    "long-running": lambda pull: pull.created_at,
}


def find_pull(call, number):
    pull = call.gh.issues.get(int(number))
    if not isinstance(pull, Pull):
        raise not_found()
    return pull


def _for_version(call, shape):
    if call.api_version >= "2026-03-10":
        del shape["merge_commit_sha"], shape["assignee"]
    return shape


def _listed(call, pulls):
    return [_for_version(call, render.listed_pull(call.gh, pull)) for pull in call.page(pulls)]


@route("GET", r"/pulls/(\d+)", "pull_requests", "PullRequest")
def get_pull(call, number):
    return _for_version(call, render.pull(call.gh, find_pull(call, number)))


@route("GET", "/pulls", "pull_requests", "PullRequestSimple")
def list_pulls(call):
    state = call.choice("state", "open", "closed", "all")
    pulls = [pull for pull in call.gh.pulls if state in ("all", pull.state)]
    if ":" in (head := call.query.get("head", "")):  # GitHub ignores a head that names no owner
        pulls = [pull for pull in pulls if f"{pull.fork_owner or call.gh.owner}:{pull.head_ref}" == head]
    if base := call.query.get("base"):
        pulls = [pull for pull in pulls if pull.base == base]
    order = call.choice("sort", *ORDERS)
    direction = call.choice("direction", *(("desc", "asc") if order == "created" else ("asc", "desc")))
    return _listed(call, sorted(pulls, key=ORDERS[order], reverse=direction == "desc"))


@route("POST", "/pulls", "pull_requests", "PullRequest", "ReposOwnerRepoPullsPostBody")
def create_pull(call):
    gh, body = call.gh, call.body
    if call.identity.login == ACTIONS_BOT and not gh.actions_may_open_pulls:
        raise Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.")
    head, base = body["head"].removeprefix(f"{gh.owner}:"), body["base"]
    for field, usable in (("head", gh.tip(head)), ("base", gh.tip(base)), ("title", body.get("title"))):
        if not usable:
            error = {"resource": "PullRequest", "field": field, "code": "invalid"}
            raise Refusal(422, "Validation Failed", errors=[error])
    check_length("Issue", body.get("body"))
    if any((pull.head, pull.base, pull.state) == (head, base, "open") for pull in gh.pulls):
        label = head if ":" in head else f"{gh.owner}:{head}"
        raise invalid("PullRequest", f"A pull request already exists for {label}.")
    if gh.git.is_ancestor(gh.tip(head), gh.tip(base)):
        raise invalid("PullRequest", f"No commits between {base} and {head}")
    details = {key: body[key] for key in ("title", "body", "draft") if key in body}
    pull = gh.open_pull(head, base=base, author=call.identity.login, **details)
    return _for_version(call, render.pull(gh, pull))


@route("GET", r"/pulls/(\d+)/files", "pull_requests", "DiffEntry")
def list_files(call, number):
    pull = find_pull(call, number)
    files = pull_files(call.gh.git, pull)[:FILE_LIMIT]
    return [render.changed_file(call.gh, file, pull.head_sha) for file in call.page(files)]


@route("GET", "/commits/(.+)/pulls", "pull_requests", "PullRequestSimple")
def list_pulls_of_commit(call, ref):
    gh = call.gh
    sha = call.commit(ref, 422)
    landed = gh.git.is_ancestor(sha, gh.tip(gh.default_branch))

    def is_listed(pull):
        return pull.merged or (pull.state == "open" and not landed and not pull.fork_owner)

    def holds(pull):
        own = gh.git.text("rev-list", f"{pull.base_sha}..{pull.head_sha}").split()
        return sha == pull.merge_commit_sha or sha in own

    return _listed(call, [pull for pull in gh.pulls if is_listed(pull) and holds(pull)])
