import pytest

from tests.delivery.tools import Shell, copy_of_checkout


@pytest.fixture(scope="session")
def published(tmp_path_factory, isolated_environment):
    """This project as someone else would get it."""
    return copy_of_checkout(tmp_path_factory.mktemp("published"))


@pytest.fixture
def shell(monkeypatch, capsys):
    return Shell(monkeypatch, capsys)
