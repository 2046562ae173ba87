"""Find the config file in a tree."""

from council_review.core.errors import UsageError
from council_review.core.ports import Snapshot, Tree
from council_review.repo.personas import REPOSITORY_FOLDER
from council_review.settings.parsing import CONFIG_NAMES, Values, from_yaml


def read_config(tree: Tree, *, path: str | None = None, where: str = "") -> Values:
    """The settings in `path`, which must exist, or else in `.council.yml`, which need not."""
    names = [path] if path else list(CONFIG_NAMES)
    found = tree.read(names)
    suffix = f" on {where}" if where else ""
    if path and not found:
        raise UsageError(f"There is no {path}{suffix}. Add it there, or correct the config path.")
    if len(found) > 1:
        raise UsageError(f"Both {' and '.join(names)} exist{suffix}. Keep one.")
    for name, data in found.items():
        try:
            return from_yaml(data, name)
        except UsageError as error:
            raise UsageError(f"{error} (The config is read from {where}.)" if where else str(error)) from error
    return {}


def changes_its_judge(snapshot: Snapshot) -> bool:
    """Whether the head's config or personas differ from those that will judge it."""

    def judge(tree: Tree) -> dict[str, list[bytes]]:
        files = tree.read([*CONFIG_NAMES, *tree.paths(REPOSITORY_FOLDER)])
        return {path: data.splitlines() for path, data in files.items()}

    return judge(snapshot.head) != judge(snapshot.target)
