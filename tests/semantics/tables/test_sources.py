"""Where rows come from, and how `lockstep table` shows them."""

import json

import pytest

from lockstep.semantics.tables.rows import read_table
from tests.semantics.tables.programs import RULES, evaluated, table_of


def rows(tree):
    result = tree.run("table", "--format", "json")
    assert result.code == 0, result.err
    return json.loads(result.out)["tables"]["t"]


@pytest.mark.parametrize("top", ["", "src/", "python/", "packages/a/"])
def test_imports_resolve_in_any_layout(tree, top):
    table = """
        import lib.limits
        from . import sizes
        from .. import VERSION
        from lib.limits import *
        ROWS = {"a": {"x": (lib.limits.MOST, sizes.tile(), VERSION, MOST, lib.native.HALF)}}
    """
    files = {
        "lib/__init__.py": "VERSION = 3\nglobals()['native'] = load()",
        "lib/limits.py": "MOST = 1",
        "lib/ops/sizes.py": "def tile():\n    from ..limits import MOST\n    return MOST * 2",
        "lib/ops/table.py": table,
    }
    tree.write({top + path: text for path, text in files.items()})
    tree.write({"lockstep.toml": '[table.t]\nsource = "**/ops/table.py::ROWS"'})
    assert rows(tree) == {"a": {"x": [1, 2, 3, 1, "lib.native.HALF"]}}


def test_modules_that_register_rows_are_followed(tree):
    registry = "ROWS = []\ndef register(row):\n    ROWS.append(row)"
    plugin = "from registry import register\nregister({{'name': '{}'}})"
    program = "from registry import ROWS\nimport one\ntry: import two\nexcept ImportError: pass"
    table = table_of(tree, program, registry=registry, one=plugin.format(1), two=plugin.format(2))
    assert [(row.name, bool(row.doubt)) for row in table.rows] == [("1", False), ("2", True)]


def test_a_module_that_is_not_used_is_not_read(tree):
    table_of(tree, "from kernel import run\nROWS = ({'name': 'a'},)", kernel="def run(): pass")
    facts = tree.facts()
    read_table(facts, "t")
    assert facts.paths_read() == ["table.py"]


def test_an_imported_name_keeps_the_value_that_it_had(tree):
    counter = "N = 1\ndef bump():\n    global N\n    N += 1"
    program = "from counter import N, bump\nimport counter\nbump()\nX = N, counter.N"
    assert evaluated(tree, program, counter=counter) == [1, 2]


def test_an_edit_to_an_imported_constant_is_seen(tree):
    assert evaluated(tree, "from limits import X", limits="X = 1") == 1
    assert evaluated(tree, "from limits import X", limits="X = 2") == 2


def test_each_field_knows_the_line_that_decides_it(tree):
    program = """
        from dataclasses import dataclass, replace
        @dataclass
        class Row:
            name: str
            a: int = 0
            b: int = 0
            c: int = 0
            d: int = 0
        def make(name, c):
            # a comment
            return Row(
                name, b=1,
                c=c)
        ROWS = [replace(make("x",
            c=2),
            **{"d": 3})]
    """
    (row,) = table_of(tree, program).rows
    assert [row.site_of(field).line for field in "abcd"] == [5, 12, 15, 16]


@pytest.mark.parametrize(
    ("source", "text", "line"),
    [
        ("t.toml::row", '[[row]]\nname = "z"\n[[row]]\nname = "a"\n[row.caps]\nx = 1', 6),
        ("t.toml", 'version = 1\n[z]\nnote = """\n[a]\n"""\n["a"]\ncaps.x = 1', 7),
        (
            "t.toml::all.rows",
            '[all]\nrows = [\n{ name = "z" }, # ]\n{ name = "a", caps = { x = 1 } }]',
            4,
        ),
        ("t.json", '[{"name": "z"},\n{"name": "a", "caps": {\n"x":\n1}}]', 3),
        ("t.json", '{"z": {}, "a": {"caps": {"x": 0,\n"x": 1}}}', 2),
        ("t.json::rows", '{"rows": {"z": {"s": "\\"}"},\n"a": {"caps": {"x": 1}}}}', 2),
    ],
)
def test_data_files(tree, source, text, line):
    tree.write({"lockstep.toml": f'[table.t]\nsource = "{source}"', source.split("::")[0]: text})
    first, second = read_table(tree.facts(), "t").rows
    assert (first.name, second.name, second.get("caps.x")) == ("z", "a", 1)
    assert second.site_of("caps.x").line == line


def test_each_file_of_a_glob_is_a_row(tree):
    rules = '[table.t]\nsource = "models/*/model.toml"\nkey = "model.type"'
    files = {f"models/{n}/model.toml": f'[model]\ntype = "{n}"\nat = 2020-01-02' for n in "ab"}
    tree.write({"lockstep.toml": rules, **files})
    assert rows(tree) == {n: {"model": {"type": n, "at": "2020-01-02"}} for n in "ab"}


def test_every_entry_of_a_named_table_is_a_row(tree):
    files = {"lockstep.toml": "[table.t]\nsource = 't.toml::r'", "t.toml": "r = {a = {}, b = [1]}"}
    assert list(rows(tree.write(files))) == ["a", "b"]


def test_rows_of_one_name_are_all_kept(tree):
    table = table_of(tree, "ROWS = [{'name': 'a'}, {'name': 'a'}, {}]")
    assert [row.name for row in table.rows] == ["a", "a #2", "#3"]


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({}, ["u", "--row", "x"], "there is no table `u`"),
        ({}, ["--row", "alpah"], "did you mean `alpha`?"),
        (
            {"table.py": "ROWZ = []"},
            [],
            "table.t.source: table.py has no `ROWS`; did you mean `ROWZ`",
        ),
        ({"table.py": None, "tables.py": ""}, [], "did you mean `tables.py`?"),
        ({"table.py": "ROWS = []\nx = = 1"}, [], "table.py:2: this statement is not valid Python"),
        ({"table.py": b"\0\1\2"}, [], "table.py is binary"),
        ({"lockstep.toml": f"{RULES}key = 'nmae'"}, [], "did you mean `name`?"),
        ({"lockstep.toml": f"{RULES}python = 'def f(:'"}, [], "table.t.python: line 1"),
        ({"lockstep.toml": "[table.t]\nsource = 'table.py'"}, [], "has to name the table"),
        ({"lockstep.toml": "[table.t]\nsource = 't.json'", "t.json": "{"}, [], "not valid JSON"),
        ({"lockstep.toml": ""}, [], "declares no [table.*]"),
    ],
)
def test_mistakes(tree, files, arguments, message):
    tree.write({"lockstep.toml": RULES, "table.py": "ROWS = [{'name': 'alpha'}]"}).write(files)
    result = tree.run("table", *arguments)
    assert result.code == 2
    assert message in result.err


def test_text(tree):
    program = "import os\nROWS = [{'name': 'a\\x1b', 'n': 1}, {'name': 'b', 'n': os.cpu_count()}]"
    tree.write({"lockstep.toml": RULES, "table.py": program})
    overview, detail = tree.run("table").out, tree.run("table", "t", "--row", "a*").out
    assert "t: 2 rows in table.py" in overview
    assert "n is unknown in 1 row: `os.cpu_count` is outside the tree (table.py:2)" in overview
    assert ["n", "table.py:2", "1"] in [line.split() for line in detail.splitlines()]
    assert "\x1b" not in overview + detail


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("latin-1"),
        lambda text: text.replace("    ", "\t").encode(),
        lambda text: text.replace("\n\n", "\n\f\n").encode(),
    ],
)
def test_however_the_file_was_saved(tree, save):
    text = "def f():\n    if 1:\n\n        return {'name': '\xe9'}\n\nROWS = [f()]"
    (row,) = table_of(tree, save(text)).rows
    assert (row.name, row.site.line) == ("\xe9", 4)
