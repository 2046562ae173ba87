"""One run of the Action, from the event to the exit code."""

from contextlib import AbstractContextManager, suppress
from dataclasses import replace

from council_review.core.data import counted
from council_review.core.errors import CouncilError
from council_review.core.outcome import Report
from council_review.core.ports import OnProgress
from council_review.github import closing
from council_review.github.client import DeniedError, GitHubError
from council_review.github.context import Context, connect
from council_review.github.events import AboutBranch, AboutPull, AboutQueue, Nothing, Sweep, interpret
from council_review.github.gate import Signal, signal_of
from council_review.github.pulls import Pull, read_pull
from council_review.github.reconcile import Done, Occasion, Reconciler
from council_review.github.runner import Runner
from council_review.github.standing import standing, worst_at_head
from council_review.report.escaping import inline
from council_review.settings.settings import Settings

FAILED = CouncilError.exit_code

_READ_ONLY = (
    "GitHub gives a run for a fork or for Dependabot no secrets and no right to write, so this one published nothing. "
    "The `workflow_run` that follows sets the status, and someone with write access can comment `/council review`."
)


def run(runner: Runner, progress: OnProgress) -> int:
    """0 once the gate is published, whatever it says: the status is the check, and the job is not."""
    actor = runner.credentials.get("GITHUB_ACTOR") or ""
    wake = interpret(runner.variable("GITHUB_EVENT_NAME"), runner.payload(), actor=actor, rerun=runner.rerun)
    if isinstance(wake, Nothing):
        runner.say(f"Nothing to do. {wake.why}")
        return 0
    with _connected(runner, progress) as context:
        job = _Job(runner, context)
        match wake:
            case AboutPull():
                return job.pull(wake)
            case AboutBranch():
                return job.branch(wake)
            case AboutQueue():
                return job.queue(wake)
            case Sweep():
                return job.sweep()


def finalize(runner: Runner) -> None:
    if runner.note.exists():
        with _connected(runner, lambda _: None) as context:
            if commit := context.gate.finalize():
                runner.say(f"The review of {commit[:7]} was cut short, so its status is now error.")
                return
    runner.say("This run left nothing pending.")


def _connected(runner: Runner, progress: OnProgress) -> AbstractContextManager[Context]:
    config = (runner.credentials.get("INPUT_CONFIG") or "").removeprefix("./") or None
    return connect(
        runner.site,
        runner.credentials,
        Settings(),
        progress,
        config_path=config,
        run_url=runner.run_url,
        note=runner.note,
    )


class _Job:
    def __init__(self, runner: Runner, context: Context) -> None:
        self._runner = runner
        self._context = context

    def pull(self, wake: AboutPull) -> int:
        pull = read_pull(self._context.client, wake.number)
        if pull.closed_at:
            return self._closed(pull, wake)
        if wake.closed:
            self._runner.say("Nothing to do. The pull request has been reopened, which starts a run of its own.")
            return 0
        try:
            self._read_inputs()
            reconciler = Reconciler(self._context, pull, wake.occasion, self._runner.show)
            if reconciler.is_in_its_base and read_pull(self._context.client, pull.number).closed_at:
                self._runner.say("Nothing to do. The pull request has just closed, which starts a run of its own.")
                return 0
            done = reconciler.run()
            self._runner.show(done.report)
        except Exception as error:
            done = self._failed(pull.head, error)
        return self._conclude(done, read_only=wake.read_only)

    def branch(self, wake: AboutBranch) -> int:
        listed = self._context.client.pages("pulls", state="all", head=wake.head)
        pulls = [Pull.of(data) for data in listed if (data["head"]["repo"] or {}).get("id") == wake.repository]
        numbers = [pull.number for pull in pulls if not pull.closed_at or pull.head == wake.commit]
        if not numbers:
            self._runner.say(f"Nothing to do. No pull request comes from {wake.head}.")
        return max((self.pull(AboutPull(number, Occasion(retry=self._runner.rerun))) for number in numbers), default=0)

    def queue(self, wake: AboutQueue) -> int:
        context = self._context
        try:
            self._read_inputs()
            report, signal = standing(context, read_pull(context.client, wake.number), sets_gate=True)
            # Nothing would ever complete a pending status here, and the whole queue would wait for it.
            context.gate.publish(wake.commit, replace(signal, state="error") if signal.state == "pending" else signal)
        except Exception as error:
            return self._conclude(self._failed(wake.commit, error))
        self._runner.show(report)
        return self._conclude(Done(report, published=True))

    def sweep(self) -> int:
        self._read_inputs()
        pulls = closing.recent(self._context)
        if pulls:
            closing.choose_gate(self._context, pulls[0].default_branch)
        codes = [self._settle(pull) for pull in pulls]
        self._runner.say(f"Swept {counted(len(codes), 'pull request')} closed in the last {closing.SWEEP_DAYS} days.")
        return max(codes, default=0)

    def _closed(self, pull: Pull, wake: AboutPull) -> int:
        self._read_inputs()
        code = self._settle(pull, wake)
        if not pull.merged:
            # Its red status may have been all that held back another pull request at the same commit.
            with suppress(DeniedError):
                if signal := worst_at_head(self._context, pull, None):
                    self._context.gate.publish(pull.head, signal)
        return code

    def _settle(self, pull: Pull, wake: AboutPull | None = None) -> int:
        """One pull request's trouble does not keep a sweep from the others."""
        try:
            if wake:
                unsure = wake.read_only or not wake.closed
                settled = closing.settle(self._context, pull, wake.occasion.comment, may_be_denied=unsure)
            elif owed := closing.settle_if_owed(self._context, pull):
                settled = owed
            else:
                return 0
        except CouncilError as error:
            settled = closing.Settled(inline(str(error)), problem=error)
        self._runner.say(f"{pull.url}: {settled.notice}")
        self._runner.summarise(pull.url, f"{pull.url}: {settled.notice}\n\n{settled.record}")
        if settled.problem:
            self._runner.annotate("error", str(settled.problem))
        return FAILED if settled.problem else 0

    def _read_inputs(self) -> None:
        self._context.settings = Settings(defaults=self._runner.inputs())
        self._context.gate.kind = self._context.settings.config.gate

    def _failed(self, commit: str, error: Exception) -> Done:
        """Whatever went wrong, the commit does not stay pending, or green from before."""
        if not isinstance(error, CouncilError):
            with suppress(GitHubError):
                crash = f"error: council-review crashed ({type(error).__name__}). See the job's log."
                self._context.gate.publish(commit, Signal("error", crash))
            raise error
        report = Report(outcome="error", message=self._runner.credentials.redact(str(error)), commit=commit)
        try:
            self._context.gate.publish(commit, signal_of(report))
        except GitHubError as refusal:
            return Done(report, problems=[error, refusal])
        return Done(report, published=True, problems=[error])

    def _conclude(self, done: Done, *, read_only: bool = False) -> int:
        runner, report = self._runner, done.report
        runner.conclude(report, done.comment_url)
        runner.say(signal_of(report).text)
        if done.superseded:
            self._tell("notice", f"Superseded: the pull request changed while {report.commit[:7]} was being reviewed.")
        excused = read_only and not done.published and any(isinstance(p, DeniedError) for p in done.problems)
        if excused:
            self._tell("notice", _READ_ONLY)
        for problem in dict.fromkeys(map(str, done.problems)) if not excused else ():
            self._tell("error", problem)
        return 0 if done.published or excused else FAILED

    def _tell(self, level: str, message: str) -> None:
        self._runner.annotate(level, message)
        self._runner.summarise(message, f"> {inline(message)}")
