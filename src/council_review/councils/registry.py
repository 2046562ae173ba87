"""The councils by name. Each is a module with a `COUNCIL`, imported when it is to sit."""

from importlib import import_module

from council_review.councils.council import Council
from council_review.settings.schema import CouncilName


def council_named(name: CouncilName) -> Council:
    council: Council = import_module(f"council_review.councils.{name}").COUNCIL
    return council
