"""Rows that other modules register are found, or said to be missing."""

import pytest

from tests.semantics.tables.programs import table_of

LISTED = "ROWS = []\ndef add(name): ROWS.append({'name': name})\nadd('own')\n"
ADDS = "from reg import add\nadd('more')"

REGISTRIES = {
    "through a module between": (
        LISTED,
        "from reg import ROWS\nimport between",
        ADDS,
    ),
    "by a decorator that wraps the function that adds": (
        f"{LISTED}def mark(f):\n    add(f.__name__)\n    return f",
        "from reg import ROWS\nimport plugin",
        "from reg import mark\n@mark\ndef more(): pass",
    ),
    "behind a function": (
        f"{LISTED}def rows(): return list(ROWS)",
        "from reg import rows\nimport plugin\nROWS = rows()",
        ADDS,
    ),
    "in an object": (
        "class R:\n    def __init__(self): self.rows = [{'name': 'own'}]\n"
        "    def add(self, name): self.rows.append({'name': name})\nALL = R()",
        "from reg import ALL\nimport plugin\nROWS = ALL.rows",
        "from reg import ALL\nALL.add('more')",
    ),
    "by subclassing": (
        "class Base:\n    rows = [{'name': 'own'}]\n"
        "    def __init_subclass__(cls): cls.rows.append({'name': cls.__name__})",
        "from reg import Base\nimport plugin\nROWS = Base.rows",
        "from reg import Base\nclass more(Base): pass",
    ),
    "in a tuple": (
        "T = ({'name': 'own'},)\ndef add(name):\n    global T\n    T += ({'name': name},)",
        "import reg, plugin\nROWS = reg.T",
        ADDS,
    ),
    "after the registry was first used": (
        LISTED,
        "import reg\nROWS = reg.ROWS\nimport plugin",
        ADDS,
    ),
    "by import_module": (
        LISTED,
        "import importlib\nfrom reg import ROWS\nimportlib.import_module('plugin')",
        ADDS,
    ),
}


@pytest.mark.parametrize("way", REGISTRIES)
def test_registered_rows_are_found(tree, way):
    registry, program, plugin = REGISTRIES[way]
    table = table_of(tree, program, reg=registry, plugin=plugin, between="import plugin")
    assert [(row.name, row.doubt) for row in table.rows] == [("own", ""), ("more", "")]
    assert not table.gaps


def test_the_tables_package_is_imported_first(tree):
    files = {
        "lib/__init__.py": "from . import plugin",
        "lib/plugin.py": "from .reg import add\nadd('more')",
        "lib/reg.py": LISTED,
        "lockstep.toml": "[table.t]\nsource = 'lib/reg.py::ROWS'",
    }
    assert "t: 2 rows" in tree.write(files).run("table").out


@pytest.mark.parametrize(
    ("between", "names"),
    [
        ("try:\n    import plugin\nexcept ImportError: pass", ["own", "more?"]),
        ("def later():\n    import plugin", ["own"]),
        ("if TYPE_CHECKING:\n    import plugin", ["own"]),
    ],
)
def test_an_import_that_may_not_happen(tree, between, names):
    program = "from reg import ROWS\nimport between"
    table = table_of(tree, program, reg=LISTED, plugin=ADDS, between=between)
    assert [row.name + "?" * bool(row.doubt) for row in table.rows] == names


@pytest.mark.parametrize(
    "statement",
    [
        "for name in outside.names(): importlib.import_module(name)",
        "__import__('plugin')",
        "with outside.suppress():\n    import plugin",
        "sorted(outside.names(), key=add)",
        "list(map(add, outside.names()))",
        "re.sub('a', add, 'a')",
        "class Meta(type):\n    def __init__(*given): add('more')\nclass A(metaclass=Meta): pass",
        "class Sink:\n    def __lshift__(self, name): add(name)\nSink() << 'more'",
    ],
)
def test_what_is_not_followed_may_add_rows(tree, statement):
    assert table_of(tree, f"import importlib, outside, re\n{LISTED}{statement}").gaps
