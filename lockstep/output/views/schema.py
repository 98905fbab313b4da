"""The JSON Schema of a rules file, for editors."""

from typing import Any

import msgspec

from lockstep.core.config.model import Rules


def rules_schema() -> dict[str, Any]:
    """Nothing is required: a file that extends another may give only part of a table."""
    _, definitions = msgspec.json.schema_components([Rules])
    for definition in definitions.values():
        definition.pop("required", None)
    top = definitions.pop(Rules.__name__) | {"title": "lockstep.toml", "$defs": definitions}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **top}
