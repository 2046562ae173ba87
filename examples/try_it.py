"""`make try`: review order-export.md as a change on a branch of a scratch repository."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from council_review.cli.main import INTERRUPTED
from council_review.models.base import ModelError
from council_review.models.local import fetch
from council_review.models.local_names import DEFAULT_MODEL, SMALL_MODEL, caveat
from council_review.settings.settings import Credentials

EXAMPLE = Path(__file__).with_name("order-export.md")
EMBEDDED_MINUTES = "120"


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def default_model() -> str:
    keys = Credentials(os.environ)
    if keys.get("ANTHROPIC_API_KEY") or keys.get("ANTHROPIC_AUTH_TOKEN"):
        return "opus"
    say(
        f"ANTHROPIC_API_KEY is not set, so the embedded model {DEFAULT_MODEL} will review.\n"
        "It is a download of about 8 GB, once, needs about 16 GB of memory, and is slow on a CPU.\n"
        f"To see only that a review runs (270 MB), press Ctrl-C and run: make try MODEL=local:{SMALL_MODEL}\n"
    )
    try:
        fetch(DEFAULT_MODEL)
    except ModelError as error:
        say(f"{error}\n\nWarning: falling back to the small model. {caveat(SMALL_MODEL)}\n")
        return f"local:{SMALL_MODEL}"
    return f"local:{DEFAULT_MODEL}"


def propose(repository: Path, env: dict[str, str]) -> None:
    def git(*args: str) -> None:
        identity = ("-c", "user.name=Author", "-c", "user.email=author@example.com")
        subprocess.run(["git", *identity, *args], cwd=repository, env=env, check=True, stdout=subprocess.DEVNULL)

    git("init", "--initial-branch=main")
    git("commit", "--allow-empty", "--message=Begin")
    git("switch", "--quiet", "--create", "order-export")
    folder = repository / "docs/design"
    folder.mkdir(parents=True)
    shutil.copy(EXAMPLE, folder)
    git("add", ".")
    git("commit", "--message=Propose the order export")


def review(model: str) -> int:
    # The user's own git settings could sign the scratch commits, or run hooks on them.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    if model.startswith("local:"):
        env.setdefault("COUNCIL_MAX_MINUTES", EMBEDDED_MINUTES)
    # Any verdict is a success here, and no verdict is a failure.
    args = ["--diff", "main", "--model", model, "--fail-on", "never", "--on-error", "fail"]
    with tempfile.TemporaryDirectory(prefix="council-try-") as scratch:
        propose(Path(scratch), env)
        say(f"A scratch repository has examples/{EXAMPLE.name} on a branch.\n$ council-review {' '.join(args)}\n")
        return subprocess.run([sys.executable, "-m", "council_review", *args], cwd=scratch, env=env).returncode


if __name__ == "__main__":
    try:
        sys.exit(review(sys.argv[1] if len(sys.argv) > 1 else default_model()))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
