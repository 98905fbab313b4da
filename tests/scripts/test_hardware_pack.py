import shutil
from pathlib import Path

import pytest
from msgspec import json

from benchmarks.hardware.suite import listed
from lockstep.semantics.targets.hardware.measured import VerdictFile
from lockstep.semantics.targets.hardware.ptx import counted
from scripts.hardware import pack, ptx
from scripts.hardware.compilers import Toolkit
from scripts.hardware.patterns import patterns_of
from scripts.hardware.templates import instructions_of

NEW = frozenset({("1.0", "new")})
BOTH = NEW | {("1.0", "old")}


def test_a_template_makes_each_choice_and_one_for_a_name_in_capitals():
    text = "// A remark.\n$T = (r|l)\n$x = (|.a(1|2))\nop$x $T!p, {$T*2};"
    assert sorted(instructions_of(text)) == sorted(
        f"op{x} {t}|p, {{{t},{t}}};" for x in ("", ".a1", ".a2") for t in "rl"
    )


@pytest.mark.parametrize(
    ("verdicts", "pattern"),
    [
        ({"add.f32": BOTH, "add.rn.f32": BOTH, "add.rn.bf16": NEW}, "add bf16"),
        ({"elect.sync": NEW}, "elect"),
        ({"vote.sync.all": BOTH, "vote.all": NEW}, "vote !sync"),
        ({counted("max.f32", 3): BOTH, counted("max.f32", 4): NEW}, "max #4"),
        ({"cvt.f32.f16": BOTH, "cvt.f16.f32": NEW}, "cvt f32@2"),
        ({"st.a.b": BOTH, "st.a.c": BOTH, "st.b.c": BOTH, "st.a.b.c": NEW}, "st a b c"),
    ],
)
def test_the_pattern_is_what_tells_the_forms_apart(verdicts, pattern):
    assert patterns_of(verdicts, BOTH) == {pattern: NEW}


def test_a_written_file_gives_the_verdicts_back(tmp_path):
    releases = {"9.0": ["a"], "10.0": ["a", "b"], "10.1": ["a", "b"], "11.0": ["a", "b"]}
    cells = frozenset({("9.0", "a"), ("11.0", "a"), ("10.1", "b")})
    pack.write(tmp_path / "it.json", releases, {"form": cells})
    (group,) = json.decode((tmp_path / "it.json").read_bytes(), type=VerdictFile).groups
    assert {cell for cell in pack.everywhere(releases) if group.has(*cell[::-1])} == cells


@pytest.mark.skipif(not shutil.which("ptxas"), reason="needs ptxas")
def test_ptxas_is_understood_past_a_line_that_stops_it():
    toolkit = Toolkit(Path(shutil.which("ptxas")).parents[1])
    lines = ["elect.sync r|p, -1;", "add ] r;", listed("probes.ptx")[0], "griddepcontrol.wait;"]
    assert list(map(bool, ptx.complaints(toolkit, "sm_80", lines))) == [True, True, False, True]
