"""Reviews and their comments on lines."""

from .. import render
from ..diffs import pull_files
from ..routing import route
from ..state import Review, ReviewComment
from ..wire import Refusal, Reply
from .comments import check_length
from .pulls import find_pull

STATES = {
    None: "PENDING",
    "COMMENT": "COMMENTED",
    "APPROVE": "APPROVED",
    "REQUEST_CHANGES": "CHANGES_REQUESTED",
}
REVIEWS = r"/pulls/(\d+)/reviews"


def _unprocessable(reason):
    return Refusal(422, "Unprocessable Entity", errors=[reason])


def _anchor(gh, files, draft):
    check_length("PullRequestReviewComment", draft["body"])
    file = files.get(draft["path"])
    if file is None:
        raise _unprocessable("Path could not be resolved")
    line, side, start = draft.get("line"), draft.get("side", "RIGHT"), draft.get("start_line")
    hunk = file.hunk_holding(side, line)
    if hunk is None:
        raise _unprocessable("Line could not be resolved")
    if start is not None and (start >= line or file.hunk_holding(draft.get("start_side", side), start) != hunk):
        raise _unprocessable("Start line must precede the end line and be part of the same hunk")
    return ReviewComment(gh.next_id(), file.path, draft["body"], line, side, start, hunk.text)


def _shared(gh, pull, review, page_anchor):
    page, url = f"{gh.html_url}/pull/{pull.number}#{page_anchor}", f"{gh.repo_url}/pulls/{pull.number}"
    return {
        "user": render.user(gh, review.author),
        "author_association": render.association(gh, review.author),
        "commit_id": review.commit_id,
        "html_url": page,
        "pull_request_url": url,
        "_links": render.links(html=page, pull_request=url),
    }


def _review(gh, pull, review):
    shape = render.ids(review.id) | _shared(gh, pull, review, f"pullrequestreview-{review.id}")
    submitted = {} if review.state == "PENDING" else {"submitted_at": render.time(review.created_at)}
    return shape | submitted | {"body": review.body, "state": review.state}


def _comment(gh, pull, review, comment):
    url = f"{gh.repo_url}/pulls/comments/{comment.id}"
    shape = render.ids(comment.id) | _shared(gh, pull, review, f"discussion_r{comment.id}")
    return shape | {
        **dict.fromkeys(["created_at", "updated_at"], render.time(review.created_at)),
        **dict.fromkeys(["line", "original_line"], comment.line),
        **dict.fromkeys(["start_line", "original_start_line"], comment.start_line),
        "_links": shape["_links"] | render.links(self=url),
        "url": url,
        "pull_request_review_id": review.id,
        "original_commit_id": review.commit_id,
        "diff_hunk": comment.diff_hunk,
        "path": comment.path,
        "body": comment.body,
        "side": comment.side,
    }


@route("POST", REVIEWS, "pull_requests", "PullRequestReview", "ReposOwnerRepoPullsPullNumberReviewsPostBody")
def create_review(call, number):
    gh, pull = call.gh, find_pull(call, number)
    event, text, drafts = call.body.get("event"), call.body.get("body", ""), call.body.get("comments", [])
    check_length("PullRequestReview", text)
    if event in ("COMMENT", "REQUEST_CHANGES") and not text:
        raise _unprocessable(f"Body is required for {event}")
    sha = call.commit(call.body.get("commit_id", pull.head_sha), 422)
    files = {file.path: file for file in pull_files(gh.git, pull, sha)}
    comments = [_anchor(gh, files, draft) for draft in drafts]
    pull.updated_at = gh.clock.tick()
    review = Review(gh.next_id(), call.identity.login, text, STATES[event], sha, pull.updated_at, comments)
    pull.reviews.append(review)
    return Reply(200, _review(gh, pull, review))


@route("GET", REVIEWS, "pull_requests", "PullRequestReview")
def list_reviews(call, number):
    pull = find_pull(call, number)
    visible = [each for each in pull.reviews if each.state != "PENDING" or each.author == call.identity.login]
    return [_review(call.gh, pull, review) for review in call.page(visible)]


@route("GET", r"/pulls/(\d+)/comments", "pull_requests", "PullRequestReviewComment")
def list_review_comments(call, number):
    pull = find_pull(call, number)
    pairs = [(each, comment) for each in pull.reviews if each.state != "PENDING" for comment in each.comments]
    return [_comment(call.gh, pull, review, comment) for review, comment in call.page(pairs)]
