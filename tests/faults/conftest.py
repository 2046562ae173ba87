from tests.github.conftest import gh, naps, team  # noqa: F401
