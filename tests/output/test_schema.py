import json
import tomllib

import jsonschema
import pytest

from lockstep.output.views.schema import rules_schema
from tests.manual_examples import examples
from tests.output.samples import PROJECT, RULES_WITH_EXAMPLES

FILES = [*sorted((PROJECT / "rules").rglob("*.toml")), PROJECT / "examples/lockstep.toml"]
SCHEMA = json.loads(json.dumps(rules_schema()))
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)


def test_it_is_a_schema_that_describes_every_key_of_every_table():
    VALIDATOR.check_schema(SCHEMA)
    keys = [
        (name, *key)
        for name, table in SCHEMA["$defs"].items()
        for key in table["properties"].items()
    ]
    assert keys
    assert [(name, key) for name, key, about in keys if "description" not in about] == []


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_packs_and_examples_are_valid(file):
    VALIDATOR.validate(tomllib.loads(file.read_text()))


@pytest.mark.parametrize("rule", RULES_WITH_EXAMPLES)
def test_the_manual_is_valid(rule):
    files = [file for stage in examples(rule).values() for file in stage]
    written = [file.content for file in files if file.path == "lockstep.toml"]
    assert written
    for text in written:
        VALIDATOR.validate(tomllib.loads(text))


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ('extends = ["pack"]\n[table.fwd]\nkey = "id"', True),
        ('[feature.f.advertised]\nhas = "X"', True),
        ('[target.t]\nopt-in = { k = "V" }', True),
        ('[target.t]\nopt_in = { k = "V" }', False),
        ("[famly.f]", False),
        ('[family.f]\ntargets = "sm90"', False),
        ('[severity]\nstale-gat = "error"', False),
        ('[severity]\nstale-gate = "fatal"', False),
    ],
)
def test_part_of_a_table_is_valid_and_a_mistake_is_not(text, valid):
    assert VALIDATOR.is_valid(tomllib.loads(text)) == valid
