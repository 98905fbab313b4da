import os
import pty
import re
import subprocess
from importlib import import_module
from textwrap import dedent

import pytest

from lockstep.core.findings import Site
from lockstep.output.formats.text import render
from lockstep.output.terminal import printable
from tests.output.samples import HOSTILE, LOCKSTEP, finding, hostile_finding, results, siblings


def test_a_finding_reads_like_a_review_comment(tree):
    tree.write(
        {
            "old.py": "def load():\n    tile = decode(x)\n",
            "new.py": "def load():\n    tile = decode(\n        x, heads\n    )\n",
            "table.py": b"\n" * 11 + b"orders = ALL\n",
        }
    )
    hunk = Site("new.py", 2, "load", end_line=4)
    first = Site("old.py", 2, "load", "new also passes heads", origin=hunk)
    found = finding(
        sites=(first, Site("old.py", 5, "mma"), Site("old.py", 6, "mma"), Site("other.py", 3)),
        related=(hunk,),
        gate=Site("table.py", 12, label="offered here"),
        details=("a detail",),
        impact="it fails",
    )
    assert render(results(tree, found, against="main")) == dedent(f"""\
        error[unported-feature]: it is missing
          --> old.py:2 in load
           |
         2 | tile = decode(x)
           | ^ new also passes heads
          ::: new.py:2 in load
         2 | tile = decode(
         3 |     x, heads
         4 | )
          ::: table.py:12
        12 | orders = ALL
           | - offered here
           = also in mma, other.py:3 (4 places in all)
           = a detail
           = impact: it fails
           = next: port it
           = fingerprint: {found.fingerprint} (for `lockstep waive`)

        Found 1 error.
        Checked the tree against main, by rules: 2 members.""")


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("load(\n    x,\n    heads,\n)", "1 | load(\n  |     ...\n3 |     heads,\n"),
        ("\nload(\n    heads)", "2 | load(\n3 |     heads)\n"),
        ("if f(x):\n    y()\n    heads()", "a.py:3\n3 | heads()\n"),
    ],
)
def test_an_argument_is_shown_with_its_call(tree, source, shown):
    site = Site("b.py", 1, origin=Site("a.py", 3))
    assert shown in render(results(tree.write({"a.py": source.encode()}), finding(sites=(site,))))


@pytest.mark.parametrize(
    ("others", "folded"),
    [
        ([("a.py", 5, "g"), ("b.py", 2, "g"), ("c.py", 2, "f")], "= also in g, b.py::g, c.py:2\n"),
        ([("a.py", 5, "f"), ("a.py", 7, "f")], "= also at lines 5, 7\n"),
        ([("a.py", 5, "f"), ("a.py", 9)], "= also in the top level (3 places in all)\n"),
        ([("a.py", 1, "f")], "in f\n  = next"),
    ],
)
def test_other_sites_are_folded(tree, others, folded):
    sites = tuple(Site(*fields) for fields in [("a.py", 1, "f"), *others])
    assert folded in render(results(tree, finding(sites=sites)))


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_source_is_quoted_however_it_was_saved(tree, codec, line_end):
    tree.write({"a.py": line_end.join(["if x:", "\f", "\tgröße = 1 "]).encode(codec)})
    shown = render(results(tree, finding(sites=(Site("a.py", 1, end_line=3),))))
    assert "1 | if x:\n2 |\n3 |     größe = 1\n" in shown


def test_notes_are_counted_by_excuse_and_shown_on_request(tree):
    notes = [finding(severity="note", excuse=e) for e in ("old", "old", "waived", "owed", None)]
    quiet, verbose = (render(results(tree, *notes, verbose=v)) for v in (False, True))
    assert "it is missing" not in quiet
    assert "5 notes (2 also in the base, 1 waived, 1 owed, 1 other) hidden" in quiet
    assert verbose.count("note[unported-feature]") == 5


def test_output_is_bounded_unless_all_is_asked_for(tree):
    tree.write({"a.py": ("x" * 5000 + "\n") * 300})
    hunk = Site("a.py", 1, end_line=30)
    sites = tuple(Site("a.py", n, f"function_{n}", origin=hunk) for n in range(1, 20))
    many = [finding(message=f"finding {n}.", sites=sites, details=("d",) * 50) for n in range(100)]
    brief, full = (render(results(tree, *many, full=f)) for f in (False, True))
    assert len(brief.splitlines()) < 220
    assert max(map(len, brief.splitlines())) < 150
    assert "82 more: 82 unported-feature" in brief and "--full" in brief
    assert "Found 100 errors." in brief
    assert "finding 99." in full and "function_19" in full and "more" not in full


@pytest.mark.parametrize(
    "site", [Site("gone.py", 3), Site("a.py", 99), Site("a.py", 0), Site("a.py", 1)]
)
def test_a_site_without_text_is_still_named(tree, site):
    tree.write({"a.py": "# Copyright\n"})
    shown = render(results(tree, finding(sites=(site,))))
    assert f"--> {site.path}" in shown and "Copyright" not in shown


@pytest.mark.parametrize("name", ["text", "json", "sarif", "github", "markdown"])
@pytest.mark.parametrize("text", HOSTILE)
def test_nothing_from_the_tree_acts_on_a_terminal_or_a_ci_log(tree, name, text):
    given = results(tree, hostile_finding(tree, text), problems=(text,))
    shown = import_module(f"lockstep.output.formats.{name}").render(given)
    lines = shown.split("\n")
    assert all(line.isprintable() for line in lines)
    assert not re.search(r"##(vso)?\[", shown)
    commands = [line for line in lines if line.lstrip().startswith("::") and ":::" not in line[:6]]
    assert len(commands) == (2 if name == "github" else 0)


@pytest.mark.parametrize("text", ["größe = 1  # 大小", "std::max(a[0], b ## c)", "a\\n"])
def test_ordinary_text_is_printed_as_it_is(text):
    assert printable(text) == text


@pytest.mark.parametrize(
    "command",
    [["report"], *(["check", f"--format={f}"] for f in ("text", "json", "sarif", "github"))],
)
def test_a_problem_shows_in_every_format_and_exits_2(tree, command):
    result = siblings(tree).write({"k_sm90.py": b"\0\1\2"}).run(*command)
    assert result.code == 2
    assert "is binary" in result.out and "is binary" in result.err
    assert "No errors" not in result.out


def test_a_problem_is_told_once_where_the_streams_are_joined(tree):
    siblings(tree).write({"k_sm90.py": b"\0\1\2"})
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run([*LOCKSTEP, "check"], cwd=tree.root, **streams)
    assert (done.returncode, done.stdout.count(b"is binary")) == (2, 1)


@pytest.mark.parametrize(
    ("environment", "coloured"),
    [({}, True), ({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
)
def test_colour_on_a_terminal(tree, environment, coloured):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"} | environment
    subprocess.run([*LOCKSTEP, "check"], cwd=siblings(tree).root, stdout=theirs, env=environment)
    shown = os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    assert b"No errors" in shown
    assert (b"\x1b[" in shown) == coloured


def test_no_colour_in_a_pipe(tree):
    assert "\x1b" not in siblings(tree).run("check").out


@pytest.mark.parametrize(("command", "code"), [("check", 1), ("report", 0)])
def test_a_closed_pipe_is_quiet_and_keeps_the_exit_code(tree, command, code):
    siblings(tree).write({"k_sm90.py": "x = (\n"})
    ours, theirs = os.pipe()
    os.close(ours)
    streams = {"stdout": theirs, "stderr": subprocess.PIPE}
    done = subprocess.run([*LOCKSTEP, command, "--strict"], cwd=tree.root, **streams)
    os.close(theirs)
    assert (done.returncode, done.stderr) == (code, b"")


def test_a_terminal_that_lacks_a_character(tree):
    siblings(tree).write({"k_sm90.py": "大小 = (\n"})
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    done = subprocess.run([*LOCKSTEP, "check"], cwd=tree.root, env=environment, capture_output=True)
    assert done.returncode == 0
    assert rb"\u5927\u5c0f = (" in done.stdout
