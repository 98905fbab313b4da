import pytest

from tests.semantics.targets.project import (
    CLEAR,
    FILL,
    LAYERED,
    TWO_TARGETS,
    linked,
    single,
    summary,
)


def test_a_header_is_missing_beside_the_link(tree):
    linked(tree, '#include "h.cuh"\n').write({"new/h.cuh": ""})
    assert summary(tree.findings()) == [("error", "missing-include", "old/k.cu")]
    assert tree.link("old/h.cuh", "../new/h.cuh").findings() == []


@pytest.mark.parametrize(
    ("source", "keys", "expected"),
    [
        ('#include "gone.h"', "", ["warning"]),
        ('#include "gone.h"', "include-dirs = []", ["error"]),
        ('#define H "gone.h"\n#include H', "include-dirs = []", ["error"]),
        ('#ifdef __MYSTERY__\n#include "gone.h"\n#endif', "", ["note"]),
        ('#include "deep.h"', 'include-dirs = ["inc"]', []),
        ('#include "inc/../inc/deep.h"', "", []),
        ('#include "gen/sizes.h"', 'external-headers = ["gen/*"]', []),
        ('#include "cuda_fp16.h"\n#include "stdint.h"\n#include <gone.h>', "", []),
        ('#if 0\n#include "gone.h"\n#endif\n// #include "gone.h"', "", []),
        ('#if !__has_include("inc/deep.h")\n#include "gone.h"\n#endif', "", []),
        ('#if __has_include("gone.h")\n#include "gone.h"\n#endif', "include-dirs = []", []),
        ('#include "../outside.h"', "", []),
        ('#include "deep.h"', "", []),
        ('#include "deep.h"', "include-dirs = []", ["error"]),
        ('#include "inc/gone.h"', "", ["warning"]),
        ('#include "lib/a.h"\n#include "lib/b/c.h"', "", ["note"]),
        ('#include "lib/a.h"\n#include "lib/b/c.h"', "include-dirs = []", ["error"]),
    ],
)
def test_how_sure_a_missing_include_is(tree, source, keys, expected):
    single(tree, source, keys=keys).write({"inc/deep.h": "", "python/lib/a.py": ""})
    assert [finding["severity"] for finding in tree.findings()] == expected


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        (["include/lib/h.h"], [("error", "unsupported-on-target", "include/lib/h.h")]),
        (["a/lib/h.h", "old/inc/lib/h.h"], [("error", "unsupported-on-target", "old/inc/lib/h.h")]),
        (["a/lib/h.h", "b/lib/h.h"], [("warning", "missing-include", "old/k.cu")]),
        (["new/lib/h.h"], [("warning", "missing-include", "old/k.cu")]),
    ],
)
def test_without_include_dirs_the_nearest_header_is_taken(tree, headers, expected):
    tree.write({"lockstep.toml": TWO_TARGETS, "new/k.cu": "", "old/k.cu": '#include "lib/h.h"'})
    assert summary(tree.write(dict.fromkeys(headers, "#error stop")).findings()) == expected


def test_include_folders_can_come_from_a_manifest(tree):
    files = {"common/k.cu": "#include <stop.h>", "common/build.toml": 'nvcc.flags = "-O3 -I inc"'}
    tree.write({"lockstep.toml": LAYERED, "inc/stop.h": "#error stop", **files})
    assert summary(tree.findings()) == [("error", "unsupported-on-target", "inc/stop.h")]


@pytest.mark.parametrize(
    ("links", "words"),
    [
        ({"old/j.cu": "../new/gone.cu"}, "new/gone.cu, which does not exist"),
        ({"old/a.cu": "b.cu", "old/b.cu": "../gone.cu"}, "does not exist"),
        ({"old/a.cu": "b.cu", "old/b.cu": "a.cu"}, "loop"),
        ({"old/unused.cuh": "gone.cuh"}, "does not exist"),
        ({"old/j.cu": "../../secret.cu"}, "outside the root"),
    ],
)
def test_broken_links(tree, links, words):
    (tree.root.parent / "secret.cu").write_text("#error read from outside")
    linked(tree)
    for path, destination in links.items():
        tree.link(path, destination)
    (finding,) = tree.findings()
    assert finding["rule"] == "broken-link" and words in finding["message"]
    assert {site["path"] for site in finding["sites"]} == set(links)


def test_a_broken_link_that_is_included_or_a_member_is_still_one_finding(tree):
    family = '[family.all]\npattern = "{target}/{name}.cuh"\n'
    linked(tree, '#include "h.cuh"').write({"new/h.cuh": "", "lockstep.toml": TWO_TARGETS + family})
    tree.link("old/h.cuh", "gone.cuh")
    assert summary(tree.findings()) == [("error", "broken-link", "old/h.cuh")]


def test_a_link_that_was_committed_as_text(tree):
    linked(tree).write({"old/k.cu": None}).write({"old/k.cu": b"../new/k.cu"})
    assert summary(tree.findings()) == [("error", "broken-link", "old/k.cu")]


def test_a_linked_folder(tree):
    tree.write({"lockstep.toml": TWO_TARGETS, "new/k.cu": '#include "h.h"', "new/h.h": FILL})
    assert tree.link("old", "new").findings() == []


def test_a_copy_among_links(tree):
    linked(tree).write({"new/j.cu": CLEAR, "old/j.cu": CLEAR})
    assert summary(tree.findings()) == [("warning", "duplicate-source", "old/j.cu")]


def test_the_copy_is_in_the_target_that_borrows(tree):
    tree.write(
        {"lockstep.toml": TWO_TARGETS, "old/k.cu": FILL, "new/j.cu": CLEAR, "old/j.cu": CLEAR}
    )
    tree.link("new/k.cu", "../old/k.cu")
    assert summary(tree.findings()) == [("warning", "duplicate-source", "new/j.cu")]


def test_copies_in_a_project_without_links_are_a_note(tree):
    tree.write({"lockstep.toml": TWO_TARGETS, "new/k.cu": FILL, "old/k.cu": FILL})
    assert summary(tree.findings()) == [("note", "duplicate-source", "old/k.cu")]


def test_a_shadow_that_changes_nothing(tree):
    tree.write({"lockstep.toml": LAYERED, "common/k.cu": FILL, "models/a/k.cu": FILL})
    assert summary(tree.findings()) == [("warning", "duplicate-source", "models/a/k.cu")]


@pytest.mark.parametrize("edit", ["", "// tuned\n"])
@pytest.mark.parametrize("other_links", [False, True])
def test_a_change_turns_a_link_into_a_copy(tree, edit, other_links):
    linked(tree)
    if other_links:
        tree.write({"new/j.cu": CLEAR}).link("old/j.cu", "../new/j.cu")
    tree.commit().write({"old/k.cu": None}).write({"old/k.cu": FILL + edit})
    assert summary(tree.loud()) == [("warning", "duplicate-source", "old/k.cu")]


def test_moving_the_real_file_to_the_links_place_makes_no_copy(tree):
    linked(tree).commit().write({"old/k.cu": None, "new/k.cu": None}).write({"old/k.cu": FILL})
    assert tree.link("new/k.cu", "../old/k.cu").findings() == []


@pytest.mark.parametrize(
    ("header", "keys", "expected"),
    [
        ("src/include/lib/h.h", "", []),
        ("src/b/lib/h.h", "", ["warning"]),
        ("src/b/lib/h.h", 'guessed = ["**"]', ["note"]),
    ],
)
def test_a_folder_of_headers_below_the_sources_is_searched(tree, header, keys, expected):
    rules = f'[target.gpu]\narch = "sm_80"\nsources = ["src/**/*.cu"]\n{keys}'
    sources = {"src/a/k.cu": '#include "lib/h.h"\n', "src/b/b.cu": FILL}
    tree.write({"lockstep.toml": rules, header: "int h;\n", **sources})
    assert [finding["severity"] for finding in tree.findings()] == expected
