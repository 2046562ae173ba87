"""GitHub's published schemas, by githubkit's names. Each is imported when it is first needed."""

import functools
import importlib
import json

MODELS = "githubkit_schemas.v2026_03_10.models"


@functools.cache
def _model(name):
    return getattr(importlib.import_module(MODELS), name)


def violation(names, value):
    """Why `value` fits none of the models in `names` ("A | B"), or None if it fits one."""
    from pydantic import ValidationError

    reasons = []
    for name in names.split(" | "):
        try:
            _model(name).model_validate_json(json.dumps(value), strict=True)
        except ValidationError as error:
            details = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            reasons.append(f"{name} ({'; '.join(details)})")
        else:
            return None
    return ", nor ".join(reasons)
