"""The language server, driven by headless Neovim with the set-up of the manual."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.output.samples import PROJECT

SET_UP = re.search("```lua\n(.*?)```", (PROJECT / "docs/editor.md").read_text("utf-8"), re.S)[1]
RULES = '[family.scan]\npattern = "scan_{target}.cu"\n'
KERNEL = """__global__ void scan(float* out, const float* in, int count) {
  /* é😀 */ int row = blockIdx.x * count;
  float total = load(in, row, count);
  total = reduce_across_warp(total, threadIdx.x);
  store_partial(out, row, total);
  out[row + count] = scale(total, count);
}
"""
EDIT = 'open("scan_sm90.cu"); go("int row", "int64_t row")\n'


def is_recent(program):
    """`vim.lsp.config` came with 0.11."""
    asked = [program, "--clean", "--headless", "+exe 'cquit' !has('nvim-0.11')"]
    return subprocess.run(asked, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


@pytest.fixture(scope="module")
def program():
    found = filter(None, (shutil.which("nvim", path=folder) for folder in os.get_exec_path()))
    return next(filter(is_recent, found), None) or pytest.skip("needs Neovim 0.11 or later on PATH")


@pytest.fixture
def neovim(program, tree, tmp_path):
    tree.write({"lockstep.toml": RULES, "scan_sm90.cu": KERNEL, "scan_sm100.cu": KERNEL}).commit()

    def run(script, folder=tree.root):
        (tmp_path / "script.lua").write_text(SET_UP + script, encoding="utf-8")
        driver = Path(__file__).with_name("driver.lua")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            [program, "--clean", "--cmd", "filetype on", "-l", driver, tmp_path / "script.lua"],
            cwd=folder,
            env=os.environ | {"PATH": path, "XDG_STATE_HOME": str(tmp_path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return json.loads(done.stdout)

    return run


def underlined(diagnostics):
    return sorted((found["file"], found["text"]) for found in diagnostics)


def test_an_unsaved_edit_is_underlined_followed_and_ported(neovim, tree):
    seen = neovim(f"""
        {EDIT}
        note("edited", diagnostics())
        note("copies", references())
        note("ported", act("Port the missing changes to scan_sm100.cu", "scan_sm100.cu"))
        open("scan_sm100.cu")
        note("after", diagnostics())
    """)
    assert underlined(seen["edited"]) == [("scan_sm100.cu", "int"), ("scan_sm90.cu", "int64_t")]
    assert {found["rule"] for found in seen["edited"]} == {"unported-change"}
    assert seen["copies"] == [["scan_sm100.cu", 2]]
    assert seen["ported"] == KERNEL.replace("int row", "int64_t row")
    assert not seen["after"]
    assert tree.git("status", "--short") == ""


def test_copies_are_found_with_no_rules(neovim, tree):
    copies = {"scan_sm90.cu": None, "scan_sm100.cu": None, "lockstep.toml": None}
    tree.write(copies | {"sum.cu": KERNEL, "gpu/norm.cu": KERNEL.replace("scan", "norm")}).commit()
    seen = neovim("""
        open("sum.cu"); go("store_partial")
        note("copies", references())
        go("int row", "int64_t row")
        note("edited", diagnostics())
        act("Waive it", "sum.cu")
        go("-- ", "-- its rows are longer")
        note("waived", diagnostics())
        vim.fn.deletebufline("", 2); go("int64_t")
        note("ported", act("Port the missing changes to norm.cu", "gpu/norm.cu"))
    """)
    assert seen["copies"] == [["norm.cu", 5]]
    assert underlined(seen["edited"]) == [("norm.cu", "int"), ("sum.cu", "int64_t")]
    assert not seen["waived"]
    assert seen["ported"] == tree.read("gpu/norm.cu").replace("int row", "int64_t row")


def test_a_waiver_counts_once_it_has_a_reason(neovim):
    seen = neovim(f"""
        {EDIT}
        note("text", act("Waive it: lockstep: only sm90", "scan_sm90.cu"))
        note("unexplained", diagnostics())
        go("sm90 -- ", "sm90 -- its rows are longer")
        note("explained", diagnostics())
    """)
    assert "  // lockstep: only sm90 -- \n  /* é" in seen["text"]
    assert {found["rule"] for found in seen["unexplained"]} == {"unported-change", "unused-waiver"}
    assert not seen["explained"]


def test_a_commit_settles_the_change(neovim):
    seen = neovim(f"""
        {EDIT}
        vim.cmd.write()
        note("saved", diagnostics())
        vim.wait(2500)
        vim.system({{ "git", "commit", "-am", "Widen" }}):wait()
        until_clean()
    """)
    assert len(seen["saved"]) == 2


def test_files_as_people_save_them(neovim, tree, tmp_path):
    kernel = KERNEL.replace("😀", "").replace("scale(", 'scale("é", ').replace("{\n", "{\f\n")
    saved = kernel.replace("\n", "\r\n").encode("latin-1")
    tree.write({"scan_sm90.cu": saved, "scan_sm100.cu": saved}).commit()
    (tmp_path / "a link é").symlink_to(tree.root)
    script = """
        open("scan_sm100.cu")
        note("opened", diagnostics())
        open("scan_sm90.cu"); go("row, total", "row + 1, total")
        act("Port", "scan_sm100.cu")
        go("int row", "int64_t row")
        note("edited", diagnostics())
        act("Port", "scan_sm100.cu")
        note("told", messages())
        vim.cmd("silent wall")
    """
    seen = neovim(script, tmp_path / "a link é")
    assert not seen["opened"]
    assert underlined(seen["edited"]) == [("scan_sm100.cu", "int"), ("scan_sm90.cu", "int64_t")]
    assert "is not UTF-8; use `lockstep port --write`" in seen["told"][0]
    ported = saved.replace(b"row, total", b"row + 1, total")
    assert (tree.root / "scan_sm100.cu").read_bytes() == ported


def test_a_feature_is_ported_from_its_finding(neovim, tree):
    shutil.copytree(PROJECT / "examples", tree.root, dirs_exist_ok=True)
    path = "tilekit/kernels/matmul_sm100.py"
    seen = neovim(f"""
        open("{path}"); go("def _store")
        note("text", act("Port grouped-order to matmul_sm100.py", "{path}"))
    """)
    assert seen["text"] != tree.read(path)
    tree.run("port", "--feature=grouped-order", "--write")
    assert seen["text"] == tree.read(path)


def test_what_cannot_be_checked_shows_until_it_is_put_right(neovim):
    seen = neovim("""
        open("lockstep.toml"); go("pattern", "patern")
        note("mistyped", diagnostics())
        go("patern", "pattern")
        note("mended", diagnostics())
    """)
    (found,) = seen["mistyped"]
    assert found["file"] == "lockstep.toml" and "did you mean `pattern`" in found["message"]
    assert not seen["mended"]


def test_a_check_that_cannot_start_is_told(neovim):
    seen = neovim("""
        vim.lsp.config("lockstep", { cmd = { "lockstep", "lsp", "--base", "nowhere" } })
        open("scan_sm90.cu")
        note("told", messages())
    """)
    assert "git knows no commit `nowhere`" in seen["told"][0]
