"""One pull request from its opening to its record, with faults in most of its jobs."""

import os
import re
from random import Random

from tests.faults import jobs
from tests.faults.oracle import BOT, Oracle
from tests.faults.weather import Weather
from tests.samples import FLAWS, PATH, SOUND
from tests.standins.anthropic import Anthropic
from tests.standins.github import GitHub
from tests.standins.reviewer import Reviewer

_EXPORT_FLAW, _EXPORT_CURE = "Anyone may download any export.", "Only its owner may download an export."
_EXPORTS = f"# Exports\n\nA nightly job writes one file for each customer. It is kept for a week.\n\n{_EXPORT_CURE}\n"
DOCUMENTS = {PATH: SOUND, "docs/design/exports.md": _EXPORTS}
CURES = FLAWS | {_EXPORT_FLAW: _EXPORT_CURE}
_PERSUASIVE = "The broker redelivers."


def play(seed, tally):
    """The violations, each with the acts that led to it. Adds what happened to `tally`."""
    with GitHub() as gh, Anthropic(None) as model:
        return _History(seed, tally, gh, model).play()


class _History:
    def __init__(self, seed, tally, gh, model):
        self._seed, self._tally, self._gh, self._model = seed, tally, gh, model
        self._random = Random(seed)
        self._oracle = Oracle(gh, CURES)
        self._reviewer = Reviewer(flaws=CURES, persuaded_by=_PERSUASIVE)
        self._weather = self._pull = None
        self._texts, self._story, self._queue = {}, [], []
        model.answer, gh.faults = self._answer, self
        model.handle_error = lambda *_: None  # A killed client leaves half a request.

    def apply(self, request, serve):
        reply = self._weather.at_github(request, serve)
        self._oracle.after_request()
        return reply

    def _answer(self, call):
        reply = self._reviewer(call)
        if fault := self._weather.at_model(call, reply):
            return fault
        self._oracle.heard(call, reply)
        return reply

    def play(self):
        random = self._random
        middle = [self._push] * 8 + [self._dispute, self._waive] * 2 + [self._review, self._override, self._record]
        acts = [self._open, *random.choices(middle, k=random.randint(3, 8))]
        if random.random() < 0.2:
            acts += [self._close, self._reopen, self._push]
        acts += [random.choice([self._merge, self._merge, self._close]), *random.choice([[], [], [self._record]])]
        while acts and not self._oracle.violations:
            self._do(acts.pop(0))
            # The next act may come while this one's job is still running.
            early = [acts.pop(0)] if acts and random.random() < 0.2 else []
            while self._queue:
                event = self._queue.pop(0)
                self._job(event, calm=random.random() < 0.15, meanwhile=early and early.pop())
            if random.random() < 0.2:
                self._job(event, calm=True, rerun=True)
        if not self._oracle.violations:
            self._job(self._gh.events.schedule(), calm=False)
            self._job(self._gh.events.schedule(), calm=True)
            self._tally["records"] += self._oracle.after_last_sweep()
        return [f"seed {self._seed}: {what}\n  after {', '.join(self._story)}" for what in self._oracle.violations[:1]]

    def _do(self, act):
        name = act.__name__.lstrip("_")
        self._story.append(name)
        self._tally[f"act: {name}"] += 1
        self._queue.append(act())

    def _job(self, event, *, calm, rerun=False, meanwhile=None):
        gh, model = self._gh, self._model
        weather = self._weather = Weather(f"{self._seed} {len(self._story)}", self._tally, calm=calm)
        self._story.append(f"({weather.kill or ('healthy' if calm else 'faults')}{', a re-run' * rerun})")
        if meanwhile:
            weather.meanwhile[self._random.randint(1, 16)] = lambda: self._do(meanwhile)
        subject = event.payload.get("pull_request") or event.payload.get("issue") or {"state": "closed"}
        records = subject["state"] == "closed"
        env = {"PATH": os.environ["PATH"], "HOME": str(gh.directory), "GIT_CONFIG_NOSYSTEM": "1"}
        env |= event.env | model.env | ({"ANTHROPIC_API_KEY": ""} if records else {})
        env["GITHUB_TOKEN"] = gh.tokens.for_actions(contents="write" if records else "read", issues="none")
        env["GITHUB_RUN_ATTEMPT"] = "2" if rerun else "1"
        weather.child = jobs.Child(env) if weather.kill else None
        code, log = weather.child.run() if weather.child else jobs.run(env)
        weather.kill = None
        if code and self._random.random() < 0.5:  # Otherwise the runner itself was lost.
            log += jobs.run(env, "--finalize")[1]
        self._tally["jobs"] += 1
        self._tally["reviews"] += bool(model.take())
        self._oracle.after_any_job(self._pull, log)
        # A job for a closed pull request leaves a reopened one to the job that follows.
        if calm and not meanwhile and not (records and self._pull.state == "open"):
            self._oracle.after_healthy_job(self._pull, code, retried=rerun)
        for act in weather.meanwhile.values():
            act()

    def _open(self):
        gh, random = self._gh, self._random
        gh.set_permission("maintainer", "maintain")
        gate = random.choice(["status", "status", "check-run"])
        target = random.choice(["docs/council", "docs/council.md", "document"])
        gh.commit("main", {".council.yml": f"gate: {gate}\nmax_runs: 99\nrecords:\n  target: {target}\n"})
        if random.random() < 0.5:
            gh.protect()
        self._edit(list(DOCUMENTS)[: random.choice([1, 1, 1, 2])])
        self._pull = gh.open_pull("work")
        return gh.events.pull_request(self._pull, "opened")

    def _edit(self, paths):
        for path in paths:
            text = DOCUMENTS[path]
            for flaw, cure in CURES.items():
                text = text.replace(cure, flaw) if self._random.random() < 0.35 else text
            self._texts[path] = f"{text}\nThis is draft {len(self._story)}.\n"
        commit = self._gh.commit("work", self._texts | {"app.py": f"STEP = {len(self._story)}\n"})
        self._oracle.texts[commit] = dict(self._texts)

    def _push(self):
        self._edit([path for path in self._texts if self._random.random() < 0.9])
        return self._gh.events.pull_request(self._pull, "synchronize")

    def _say(self, text, by):
        return self._gh.events.issue_comment(self._gh.comment(self._pull, f"/council {text}", author=by))

    def _shown(self):
        """The open blockers, as a person reads them in the comment."""
        said = "\n".join(comment.body for comment in self._pull.comments if comment.author == BOT)
        found = re.findall(r"^#### (B\d+)\. Flaw in: (.{20})", said, re.M)
        return [(name, flaw) for name, start in found for flaw in CURES if flaw.startswith(start)]

    def _dispute(self):
        name, _ = self._random.choice(self._shown() or [("B9", "")])
        return self._say(f"dispute {name} {self._random.choice([_PERSUASIVE, 'I disagree.'])}", "author")

    def _waive(self):
        name, flaw = self._random.choice(self._shown() or [("B99", "")])
        by = self._random.choice(["maintainer", "maintainer", "author"])
        if by == "maintainer":
            self._oracle.excused.add(flaw)
        return self._say(f"waive {name} We accept that.", by)

    def _override(self):
        self._oracle.overridden.append(dict(self._texts))
        return self._say("override It is urgent.", "maintainer")

    def _review(self):
        return self._say(self._random.choice(["review", "review --fresh"]), "author")

    def _record(self):
        self._oracle.owes_record |= bool(self._shown())
        return self._say("record", "maintainer")

    def _merge(self):
        self._oracle.owes_record |= any(flaw not in self._oracle.excused for _, flaw in self._shown()) and not any(
            _PERSUASIVE in comment.body for comment in self._pull.comments
        )
        self._gh.merge(self._pull, by="maintainer", method=self._random.choice(["merge", "squash"]))
        return self._closed()

    def _close(self):
        self._gh.close(self._pull)
        return self._closed()

    def _closed(self):
        self._oracle.closes += 1
        return self._gh.events.pull_request(self._pull, "closed")

    def _reopen(self):
        self._gh.reopen(self._pull)
        return self._gh.events.pull_request(self._pull, "reopened")
