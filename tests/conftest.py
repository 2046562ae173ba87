import os

import pytest
from hypothesis import settings

from tests.project import Project
from tests.samples import FLAWS, ROLLBACK
from tests.standins.anthropic import Anthropic
from tests.standins.reviewer import Reviewer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_NOT_OURS = ("ANTHROPIC_", "CLAUDE", "OPENAI_", "CODEX_", "GEMINI_", "GOOGLE_", "AWS_", "GITHUB_", "GH_", "GIT_")
_SETTINGS = ("COUNCIL_", "MY_COUNCIL_", "NO_COLOR", "FORCE_COLOR", "XDG_CONFIG_HOME")


@pytest.fixture(autouse=True, scope="session")
def isolated_environment(tmp_path_factory):
    """No test can see this machine's keys, git config or personas, or reach a real service by default."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(_NOT_OURS + _SETTINGS) or name == "CI":
                patch.delenv(name)
        # Downloads are still cached in the real home.
        patch.setenv("XDG_CACHE_HOME", os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
        patch.setenv("GITHUB_API_URL", "http://127.0.0.1:9")
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
        yield


@pytest.fixture
def reviewer():
    return Reviewer(flaws=dict(FLAWS), needed=(ROLLBACK,))


@pytest.fixture
def model(reviewer):
    with Anthropic(reviewer) as server:
        yield server


@pytest.fixture
def project(tmp_path, model):
    """A repository on the branch `work`, whose reviews go to `model`."""
    return Project.on_a_branch(tmp_path / "project", model.env)
