"""What must hold, judged from what people did and what the two stand-ins saw. It imports none of the product."""

import re
from collections import Counter, defaultdict

BOT = "github-actions[bot]"
CHECK = "council-review"
RECORDS = "council/records"
SEATS = 5
_RECORD = re.compile(r"^id: (\S+)$.*?^at: (\S+)$", re.M | re.S)


class Oracle:
    def __init__(self, gh, flaws):
        self._gh, self._flaws = gh, flaws
        self.violations = []
        self.texts = {}
        """Each commit's design documents, by path."""
        self.excused = set()
        """Flaws that a maintainer waived or the model withdrew."""
        self.overridden = []
        self.closes = 0
        self.owes_record = False
        self._readers = defaultdict(set)
        self._passes = set()

    def heard(self, call, reply):
        """The model answered in full."""
        self._readers[call.document.strip()].add(call.seat)
        for ruling in reply.get("rulings", ()):
            if ruling["state"] == "withdrawn":
                self.excused.update(ruling["quotes"])

    def after_request(self):
        """A pass is judged when it is published: a later reading does not make it right."""
        gh = self._gh
        passes = {(s.id, s.sha) for s in gh.status_history if s.state == "success"}
        passes |= {(run.id, run.head_sha) for run in gh.check_runs if run.conclusion == "success"}
        for _, commit in passes - self._passes:
            if commit in self.texts and self.texts[commit] not in self.overridden:
                self._require(not self._unexcused(commit), f"success on flawed text: {self._unexcused(commit)}")
                self._require(all(map(self._is_read, self.texts[commit].values())), "success on unread text")
        self._passes = passes

    def after_any_job(self, pull, log):
        self._require("failed unexpectedly" not in log, f"crash: {log[-1500:]}")
        self._once("comment", (c.body.partition("\n")[0] for c in pull.comments if c.author == BOT))
        self._once("suggestion", ((c.path, c.body.partition("```suggestion")[2]) for c in pull.review_comments))
        self._once("records pull request", (p.head for p in self._gh.pulls if p.state == "open"))

    def after_healthy_job(self, pull, code, *, retried):
        self._require(code == 0, f"a healthy job exited with {code}")
        for each in self._gh.pulls:
            self._require("pending" not in self._states(each.head_sha), f"left pending on {each.head}")
        if pull.state == "open":
            states = self._states(pull.head_sha)
            self._require(states, "no status")
            self._require(not retried or "error" not in states, "an error outlasted a healthy retry")
            if retried and not self._flaws_in(pull.head_sha):
                self._require(states == {"success"}, f"sound text ended as {states}")

    def after_last_sweep(self):
        branches = [branch for branch in ("main", RECORDS) if self._gh.tip(branch)]
        found = [self._records(branch) for branch in branches]
        for records in found:
            self._once("record", ((path, at) for path, _, at in records))
        # One record is appended to each document that it is about.
        everywhere = {(path.rpartition("/")[0], name, at) for records in found for path, name, at in records}
        self._once("record", (at for *_, at in everywhere))
        self._require(len(everywhere) <= self.closes, "more records than closes")
        self._require(everywhere or not self.owes_record, "a record was lost")
        for pull in self._gh.pulls:
            if pull.head == RECORDS:
                self._require(self._states(pull.head_sha) == {"success"}, "the records cannot be merged")
        return len(everywhere)

    def _records(self, branch):
        """Each one's path, id and time of closing."""
        texts = {path: self._gh.read(branch, path) for path in self._gh.files(branch) if path.endswith(".md")}
        return [(path, *found) for path, text in texts.items() for found in _RECORD.findall(text)]

    def _states(self, commit):
        """Where a status and a check run share the name, both count."""
        status = self._gh.status(commit, CHECK)
        runs = [run for run in self._gh.check_runs if run.head_sha == commit][-1:]
        words = {None: "pending", "action_required": "pending"}
        states = {"error" if "error" in r.output["title"][:5] else words.get(r.conclusion, r.conclusion) for r in runs}
        return states | ({status.state} if status else set())

    def _flaws_in(self, commit):
        return {flaw for flaw in self._flaws for text in self.texts[commit].values() if flaw in text}

    def _unexcused(self, commit):
        return self._flaws_in(commit) - self.excused

    def _is_read(self, text):
        """Every seat has read this text; or a follow-up has, and every seat some version of it."""
        title, others = text.partition("\n")[0], {"chair", "follow-up"}
        readers = self._readers[text.strip()]
        if "follow-up" in readers:
            readers = {seat for read, seats in self._readers.items() if read.startswith(title) for seat in seats}
        return len(readers - others) == SEATS

    def _once(self, what, keys):
        repeated = [key for key, count in Counter(keys).items() if count > 1]
        self._require(not repeated, f"duplicate {what}: {repeated}")

    def _require(self, holds, otherwise):
        if not holds:
            self.violations.append(otherwise)
