"""Text that crashes or stalls a parser. lockstep compares it, or refuses it by name."""

import subprocess
import sys

import pytest

CAPPED = """
import resource
from lockstep.cli.main import main

resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
main()
"""
PYTHON, CUDA = "def f(a):\n    load(a, 1)\n", "void f(int a) {\n  load(a, 1);\n}\n"

COMPARED = {
    "comments.py": "# a comment\n" * 20_000,
    "sum.py": "x = " + " + ".join(["a"] * 10_000) + "\n",
    "attributes.py": "x = a" + ".b" * 20_000 + "\n",
    "negations.py": "x = " + "not " * 20_000 + "a\n",
    "elifs.py": "if a: b()\n" + "elif a: b()\n" * 10_000,
    "table.py": "x = [" + "1, 2, 3, 4, 5, " * 25_000 + "]\n",
    "repetitive.py": "def g():\n" + "    step(a)\n    step(b)\n" * 15_000,
    "functions.py": "".join(f"def g{n}(a):\n    step(a)\n" for n in range(10_000)),
    "sum.cu": "int x = " + " + ".join(["a"] * 10_000) + ";\n",
    "stars.cu": "int " + "*" * 50_000 + "x;\n",
    "angles.cu": "int x = a" + " < a" * 20_000 + ";\n",
    "head.cu": "void " + "a<" * 50_000 + "g() {}\n",
    "blanks.py": "\n" * 100_000 + "x = 1; y = 2\n",
    "elses.cu": "void g() { if (a) b();" + " else if (a) b();" * 10_000 + "}\n",
    "branches.cu": "#if A\n" * 5_000 + "#endif\n" * 5_000,
    "macros.cu": "MAKE(a)\n" * 20_000,
    "overloads.cu": "void g(int a) { step(a); }\n" * 5_000,
    "quotes.cu": "int x = " + "'" * 100_000 + ";\n",
}
REFUSED = {
    "indents.py": ("".join(f"{' ' * n}if a:\n" for n in range(600)), "nested more than 200"),
    "brackets.py": ("x = " + "[" * 100_000, "nested more than 200"),
    "braces.cu": ("void g() " + "{;" * 100_000, "nested more than 200"),
    "large.cu": ("int a;\n" * 1_300_000, "over the limit of 8 MiB"),
    "binary.cu": ("\x7fELF\0\0\0\1\2", "is binary"),
    "markers.py": ("<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", "merge conflict"),
}


def run_after_an_edit(tree, name, before, after, command="check"):
    kernel = PYTHON if name.endswith(".py") else CUDA
    rules = f'[family.f]\npattern = "{{target}}/{name}"\n'
    tree.write({f"{target}/{name}": (kernel + before).encode() for target in ("one", "two")})
    tree.write({"lockstep.toml": rules}).commit()
    tree.write({f"one/{name}": (kernel.replace("a, 1", "a, 2") + after).encode()})
    arguments = [sys.executable, "-c", CAPPED, command]
    return subprocess.run(arguments, cwd=tree.root, capture_output=True, text=True)


@pytest.mark.parametrize("name", COMPARED)
def test_an_edit_beside_it_is_still_found(tree, name):
    text = COMPARED[name]
    middle = len(text) // 2
    edited = text[:middle] + text[middle:].replace("a", "c", 1).replace("5", "6", 1)
    done = run_after_an_edit(tree, name, text, edited)
    assert (done.returncode, done.stderr) == (1, "")
    assert f"two/{name}:2" in done.stdout


@pytest.mark.parametrize("name", ["sum.py", "negations.py", "elifs.py"])
def test_a_port_is_checked_without_crashing_libcst(tree, name):
    done = run_after_an_edit(tree, name, COMPARED[name], COMPARED[name], "port")
    assert done.returncode == 0
    assert "+    load(a, 2)" in done.stdout


@pytest.mark.parametrize("name", REFUSED)
def test_past_a_limit_the_file_is_named_and_nothing_passes(tree, name):
    text, cause = REFUSED[name]
    done = run_after_an_edit(tree, name, "", text)
    assert done.returncode == 2
    assert f"one/{name}" in done.stderr and cause in done.stderr
