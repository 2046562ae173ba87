"""Narrows a reply's schema until any path through its grammar is a finite, usable reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]

# llguidance, the grammar engine, otherwise lets a weak model emit white space for ever.
_COMPACT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
_FILLED_IN_A_BLOCKER = ("title", "failure", "fix")


@dataclass(frozen=True)
class Bounds:
    characters: int
    items: int
    quotes: int
    text: str
    """Matches the free text that may be written, and nothing blank."""


TINY = Bounds(characters=60, items=1, quotes=1, text=r"[A-Za-z][A-Za-z0-9 ,.'-]*")
ROOMY = Bounds(characters=600, items=6, quotes=2, text=r"[^\x00-\x20\s][^\x00-\x08\x0b-\x1f]*")


def tighten(schema: Schema, quotable: Sequence[str], bounds: Bounds) -> Schema:
    """Return a schema that accepts a subset of what `schema` does. The argument is left alone."""
    sentences = [sentence for sentence in dict.fromkeys(quotable) if sentence.strip()]
    tight = _consistent(_bounded(schema, bounds, quotable=bool(sentences)), bounds)
    if sentences:
        tight["$defs"] = {"quote": {"type": "string", "enum": sentences}}
    return {**tight, "x-guidance": _COMPACT}


def _bounded(schema: Schema, bounds: Bounds, *, quotable: bool, name: str = "") -> Schema:
    tight = dict(schema)
    kind = schema.get("type")
    kinds = kind if isinstance(kind, list) else [kind]
    if "anyOf" in schema:
        tight["anyOf"] = [_bounded(one, bounds, quotable=quotable, name=name) for one in schema["anyOf"]]
    if "properties" in schema:
        tight["properties"] = {
            key: _bounded(value, bounds, quotable=quotable, name=key) for key, value in schema["properties"].items()
        }
    if "array" in kinds:
        if name == "quotes" and quotable:
            tight.update(items={"$ref": "#/$defs/quote"}, minItems=1, maxItems=bounds.quotes)
        else:
            tight["items"] = _bounded(schema.get("items", {"type": "string"}), bounds, quotable=quotable)
            tight.setdefault("maxItems", max(bounds.items, schema.get("minItems", 0)))
    if "string" in kinds and not {"enum", "const"} & schema.keys():
        tight.setdefault("maxLength", max(bounds.characters, schema.get("minLength", 0)))
        tight.setdefault("pattern", f"^({bounds.text})?$")
    return tight


def _consistent(schema: Schema, bounds: Bounds) -> Schema:
    """Allow a critic two shapes only: ship with no blocker, or another verdict led by a blocker."""
    fields = schema.get("properties", {})
    findings = fields.get("findings", {})
    finding = findings.get("items", {})
    severities = finding.get("properties", {}).get("severity", {}).get("enum", [])
    verdicts = fields.get("verdict", {}).get("enum", [])
    if "blocker" not in severities or "ship" not in verdicts:
        return schema

    filled = {
        key: {**value, "pattern": f"^{bounds.text}$"}
        for key, value in finding["properties"].items()
        if key in _FILLED_IN_A_BLOCKER
    }
    blocker = _with(finding, severity=_one_of(["blocker"]), **filled)
    remark = _with(finding, severity=_one_of([s for s in severities if s != "blocker"]))
    passing = _with(schema, findings={**findings, "items": remark}, verdict=_one_of(["ship"]))
    blocking = _with(
        schema,
        findings={**findings, "prefixItems": [blocker], "items": {"anyOf": [blocker, remark]}, "minItems": 1},
        verdict=_one_of([v for v in verdicts if v != "ship"]),
    )
    return {"anyOf": [passing, blocking]}


def _with(schema: Schema, /, **properties: Schema) -> Schema:
    return {**schema, "properties": {**schema["properties"], **properties}}


def _one_of(values: list[str]) -> Schema:
    return {"type": "string", "enum": values}
