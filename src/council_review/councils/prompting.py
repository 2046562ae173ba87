"""Prompt files, and the fences that keep data from passing for instructions."""

import json
from functools import cache
from pathlib import Path
from string import Template

from council_review.core.data import digest


def prompt(file: str, /, **values: str) -> str:
    return _template(file).substitute(values).strip()


def fenced(tag: str, text: str, **attributes: str) -> str:
    """The tag carries a digest of what it holds, so the text cannot close it."""
    name = f"{tag}-{digest(text)[:8]}"
    described = "".join(f" {key}={json.dumps(value, ensure_ascii=False)}" for key, value in attributes.items())
    return f"<{name}{described}>\n{text}\n</{name}>"


def as_data(tag: str, value: object) -> str:
    return fenced(tag, json.dumps(value, ensure_ascii=False, indent=1))


@cache
def _template(file: str) -> Template:
    return Template((Path(__file__).with_name("prompts") / f"{file}.md").read_text(encoding="utf-8"))
