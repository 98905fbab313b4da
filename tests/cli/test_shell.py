import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lockstep import __version__
from lockstep.cli.group import COMMANDS
from tests.output.samples import LOCKSTEP, PROJECT

MANUAL = (PROJECT / "docs/commands.md").read_text()


def in_bash(script):
    """Run a script after the manual's line for bash."""
    setup = re.search(r"^\| bash \| `(.*?)`", MANUAL, re.MULTILINE)[1]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    return subprocess.check_output(["bash", "-c", f"{setup}\n{script}"], env=environment, text=True)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("rep", ["report"]),
        ("check --str", ["--strict"]),
        ("check --format s", ["sarif"]),
        ("explain ungated", ["ungated-feature", "ungated-kernel"]),
        ("report --ignore sta", ["stale-gate"]),
        ("check --select stale-gate,bro", ["stale-gate,broken-link"]),
    ],
)
def test_bash_completes(typed, offered):
    script = f"""
        COMP_WORDS=(lockstep {typed}); COMP_CWORD={len(typed.split())}
        _lockstep_completion lockstep; printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    assert in_bash(script).split() == offered


def test_python_dash_m_prints_the_version():
    assert (
        subprocess.check_output([*LOCKSTEP, "--version"], text=True) == f"lockstep {__version__}\n"
    )


def test_the_manual_names_every_command_and_option_of_check_and_report(tree):
    helps = tree.run("check", "--help").out + tree.run("report", "--help").out
    options = set(re.findall(r"--[a-z-]+", helps)) - {"--help"}
    assert "--staged" in options
    assert [word for word in (*COMMANDS, *options) if f"`{word}" not in MANUAL] == []


def test_a_text_check_imports_no_other_format(tree):
    tree.write({"lockstep.toml": '[family.k]\nmembers = ["a.py", "b.py"]', "a.py": "", "b.py": ""})
    script = "import sys, lockstep.cli.main as m; m.run(['check']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tree.root, text=True)
    assert re.findall(r"output\.formats\.(\w+)", loaded) == ["text"]
    assert "click" not in loaded.split()


@pytest.mark.parametrize("staged", [(), ("--staged",)])
@pytest.mark.parametrize(("usual", "name"), [((), "text"), (("--format", "json"), "json")])
def test_a_check_that_goes_around_click_is_the_same_check(tree, usual, name, staged):
    kernel = "def run(a):\n    load(a)\n    step(a)\n    store(a)\n"
    rules = '[family.k]\nmembers = ["a.py", "b.py"]'
    tree.write({"lockstep.toml": rules, "a.py": kernel, "b.py": kernel})
    tree.commit()
    tree.write({"a.py": kernel.replace("step(a)", "step(a, 2)")})
    quick = tree.run("check", *usual, *staged)
    assert quick == tree.run("check", f"--format={name}", *staged)
    assert quick.code == (0 if staged else 1)
