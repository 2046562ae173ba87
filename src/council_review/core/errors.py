"""Expected failures. Each message names the cause and the next step."""


class CouncilError(Exception):
    """No verdict could be reached."""

    exit_code = 4


class UsageError(CouncilError):
    """A flag, config file, persona, path or ref is wrong."""

    exit_code = 2


class LimitError(CouncilError):
    """The run is over a stated limit, and was refused before any call."""
