"""Wherever a library keeps a copy, an edit to one finds the other."""

import re

import pytest

from tests.siblings.search.kernels import (
    BARRIER,
    PLAIN,
    STEPS,
    edit_first,
    filler,
    function,
    kernel,
    places,
)

RENAMED = re.sub(r"\b(row|lane|offset|total|tile|mean|spread)\b", r"\1_b", STEPS)
CONSTANTS = re.sub(r"\b(kRows|kLanes|floor_value|epsilon)\b", r"\1_GFX942", STEPS)
WGSL = re.sub(r"const \w+|float(?= total)", "let", STEPS).replace("static_cast<float>", "f32")


def in_class(name):
    return f"class {name}:\n{function('run', margin='    ')}"


def in_python(name):
    return f'{name.upper()} = r"""\n{kernel(name)}"""\n\n'


LAYOUTS = {
    "two functions": ({"a.cu": kernel("dense") + kernel("varlen")}, "a.cu", "varlen"),
    "two classes": ({"a.py": in_class("Paged") + in_class("Ragged")}, "a.py", "Ragged.run"),
    "overloads": (
        {"a.cu": kernel("norm") + kernel("norm").replace("int w", "long w")},
        "a.cu",
        "norm",
    ),
    "a block of two long functions": (
        {
            "a.cu": kernel("first", filler("a") + STEPS + filler("b")),
            "b.cu": kernel("second", filler("c") + STEPS + filler("d")),
        },
        "b.cu",
        "second",
    ),
    "two #if branches": (
        {"a.cu": kernel("norm", f"#if WIDE\n{STEPS}#else\n{STEPS}#endif\n")},
        "a.cu",
        "norm",
    ),
    "two if constexpr branches": (
        {"a.cu": kernel("norm", f"if constexpr (kWide) {{\n{STEPS}}} else {{\n{STEPS}}}\n")},
        "a.cu",
        "norm",
    ),
    "defined twice": (
        {"a.cu": f"#ifdef WIDE\n{kernel('norm')}#else\n{kernel('norm')}#endif\n"},
        "a.cu",
        "norm",
    ),
    "unrelated names": ({"a.cu": kernel("rms"), "x/y.hip": kernel("group")}, "x/y.hip", "group"),
    "renamed locals": ({"a.cu": kernel("one"), "b.cu": kernel("two", RENAMED)}, "b.cu", "two"),
    "renamed constants": ({"a.cu": kernel("one"), "b.cu": kernel("two", CONSTANTS)}, "b.cu", "two"),
    "Metal": (
        {"a.cu": kernel("one"), "b.metal": kernel("two", head="kernel void")},
        "b.metal",
        "two",
    ),
    "GLSL": ({f"{n}.comp": kernel("main", head="void") for n in "ab"}, "b.comp", "main"),
    "OpenCL": ({f"{n}.cl": kernel(n, head="__kernel void") for n in "ab"}, "b.cl", "b"),
    "WGSL": ({f"{n}.wgsl": f"fn {n}() {{\n{WGSL}}}\n" for n in "ab"}, "b.wgsl", "b"),
    "a template": (
        {"a.cu": kernel("one"), "b.cu.jinja": "{% set n = 2 %}\n" + kernel("two")},
        "b.cu.jinja",
        "two",
    ),
    "two strings": ({"a.py": in_python("one") + in_python("two")}, "a.py", "two"),
    "a string and a file": ({"a.cu": kernel("one"), "b.py": in_python("two")}, "b.py", "two"),
    "a C++ string": (
        {f"{n}.cpp": f'const char* k{n} = R"(\n{kernel(n)})";\n' for n in "ab"},
        "b.cpp",
        "b",
    ),
}


@pytest.mark.parametrize(("files", "path", "symbol"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_copy_is_found_on_its_line_and_ported(tree, files, path, symbol):
    edit_first(tree.write(files).commit(), next(iter(files)), "rsqrt", "fast_rsqrt")
    [finding] = tree.loud()
    [site] = finding["sites"]
    assert (finding["rule"], site["path"], site["symbol"]) == ("unported-change", path, symbol)
    assert re.search(r"\brsqrt", tree.read(path).split("\n")[site["line"] - 1])
    assert "`lockstep port`" in finding["next"]
    assert tree.run("port", "--write").code == 0
    assert not re.search(r"\brsqrt", tree.read(path))
    assert not tree.loud()


LEFT_OUT = ["tests/b.cu", "third_party/lib/b.cu", "b_generated.cu"]


@pytest.mark.parametrize("path", LEFT_OUT)
def test_tests_vendored_and_generated_code_need_asking_for(tree, path):
    tree.write({"a.cu": kernel("one"), path: kernel("two")}).commit().edit("a.cu", *PLAIN)
    assert not tree.loud()
    tree.write({"lockstep.toml": f'[changes]\ninclude = ["{path}"]'})
    assert places(tree.loud()) == [(path, "two")]


def test_the_rules_can_turn_the_search_off_and_a_family_always_wins(tree):
    family = '[family.f]\nmembers = ["a.cu", "b.cu"]\n'
    tree.write({f"{n}.cu": kernel(n) for n in "abc"} | {"lockstep.toml": family}).commit()
    found = tree.edit("a.cu", *PLAIN).loud()
    assert [(f["severity"], places([f])) for f in found] == [
        ("error", [("b.cu", "b")]),
        ("warning", [("c.cu", "c")]),
    ]
    tree.write({"lockstep.toml": f"[changes]\nsearch = false\n{family}"})
    assert places(tree.loud()) == [("b.cu", "b")]


def test_a_shared_line_in_other_code_is_no_copy(tree):
    other = filler("c") + STEPS.split("\n")[8] + "\n" + filler("d")
    tree.write({"a.cu": kernel("one"), "b.cu": kernel("two", other)}).commit()
    assert not tree.edit("a.cu", *PLAIN).loud()


def test_an_edit_made_along_with_a_move_is_looked_up(tree):
    tree.write({"a.cu": kernel("one"), "b.cu": kernel("two")}).commit().git("mv", "a.cu", "c.cu")
    assert places(tree.edit("c.cu", *BARRIER).loud()) == [("b.cu", "two")]


def test_the_summary_counts_edits_and_names_what_could_not_be_read(tree):
    tree.write({name: kernel("one") for name in ("a.cu", "b.cu", "tests/c.cu")}).commit()
    tree.edit("a.cu", *PLAIN).edit("a.cu", *BARRIER).edit("tests/c.cu", *PLAIN)
    said = tree.write({"b.cu": b"\0\1\2\0\0"}).run("check").out
    assert "2 edits looked up" in said
    assert "left out: 1 tests and examples" in said
    assert "Could not read: b.cu" in said


def test_an_edit_of_equal_size_in_the_same_instant_is_seen(tree):
    tree.write({"a.cu": kernel("one"), "b.cu": kernel("two")}).commit()
    assert places(tree.edit("a.cu", "mean + epsilon", "mean - epsilon").loud()) == [("b.cu", "two")]


def test_many_warnings_are_few_findings_with_every_site(tree):
    def steps(n):
        return re.sub(r"\b(\w+)\b(?<!const)(?<!int)(?<!float)", rf"\1_{n}", STEPS) + "f(g);\n" * n

    names = range(7)
    tree.write({f"{n}.cu": kernel(f"a{n}", steps(n)) + kernel(f"b{n}", steps(n)) for n in names})
    tree.commit()
    for n in names:
        edit_first(tree, f"{n}.cu", f"+ epsilon_{n}", f"* scale_{n}")
    found = tree.loud()
    assert len(found) == 3
    assert {(f"{n}.cu", f"b{n}") for n in names} <= set(places(found))


def test_a_members_own_file_is_searched_unless_its_siblings_were_edited_too(tree):
    files = {f"{n}.cu": kernel("dense") + kernel("varlen") for n in "ab"}
    tree.write(files | {"lockstep.toml": '[family.f]\nmembers = ["a.cu", "b.cu"]\n'}).commit()
    found = edit_first(tree, "a.cu", *PLAIN).loud()
    assert places(found) == [("b.cu", "dense"), ("a.cu", "varlen")]
    assert not edit_first(tree, "b.cu", *PLAIN).loud()


@pytest.mark.parametrize(("lines", "found"), [(8, ["error"]), (7, [])])
def test_a_new_barrier_is_missing_from_a_copied_block_of_eight_lines(tree, lines, found):
    block = "".join(STEPS.splitlines(keepends=True)[:lines])
    around = {"a": filler("a"), "b": "flush(queue);\n" * 30}
    files = {f"{n}.cu": kernel(n, other + block + other) for n, other in around.items()}
    tree.write(files).commit().edit("a.cu", *BARRIER)
    assert [finding["severity"] for finding in tree.loud()] == found


def test_a_copy_that_the_change_deletes_is_owed_nothing(tree):
    tree.write({f"{name}.cu": kernel(name) for name in "abc"}).commit()
    assert places(tree.write({"b.cu": None}).edit("a.cu", *BARRIER).loud()) == [("c.cu", "c")]
