"""action.yml, and the snippets of docs/ci.md."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.output.samples import PROJECT, example, siblings
from tests.support import Tree

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
SNIPPETS = re.findall(r"^```(\w+)\n(.*?)^```", (PROJECT / "docs/ci.md").read_text(), re.M | re.S)
BIN = Path(sys.executable).parent


def run_step(name, folder, context, **environment):
    """Run one of the action's scripts as the runner does."""
    (step,) = [step for step in ACTION["runs"]["steps"] if step.get("name") == name]
    known = {f"inputs.{key}": about["default"] for key, about in ACTION["inputs"].items()} | context
    for variable, expression in step["env"].items():
        choices = expression.removeprefix("${{ ").removesuffix(" }}").split(" || ")
        environment[variable] = next(filter(None, map(known.get, choices)), "")
    bash = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(
        bash, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )


@pytest.fixture
def check(tmp_path):
    (tmp_path / "lockstep").mkdir()
    (tmp_path / "lockstep/bin").symlink_to(BIN)
    summary = tmp_path / "summary.md"

    def run(tree, context=None, **environment):
        summary.write_text("")
        environment |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}
        done = run_step("Check", tree.root, context or {}, **environment)
        return done.returncode, done.stdout + done.stderr, summary.read_text()

    return run


def pull_request(tree, *clone_options, folder=""):
    """A clone of a branch that edits one sibling only."""
    siblings(tree, folder=folder).commit().git("switch", "-qc", "topic")
    tree.edit(f"{folder}k_sm90.py", "    store(", "    barrier()\n    store(").commit()
    clone = tree.root.with_name("clone")
    tree.git("clone", "-q", *clone_options, tree.root.as_uri(), clone)
    return Tree(clone)


def test_a_pull_request_is_checked_against_its_base(tree, check):
    clone = pull_request(tree, folder="my lib/")
    inputs = {"inputs.root": "my lib", "inputs.sarif-file": "out.sarif"}
    code, log, summary = check(clone, inputs, GITHUB_BASE_REF="main")
    assert code == 1
    assert log.startswith("::error file=my lib/k_sm90.py,line=5,")
    assert summary.startswith("# ") and "barrier()" in summary
    assert json.loads(clone.read("out.sarif"))["runs"][0]["results"]
    assert (
        check(clone, inputs | {"inputs.ignore": "unported-change"}, GITHUB_BASE_REF="main")[0] == 0
    )


def test_a_push_is_checked_against_the_commit_before_it(tree, check):
    clone = pull_request(tree)
    assert check(clone, {"github.event.before": clone.git("rev-parse", "HEAD~")})[0] == 1
    assert check(clone, {"github.event.before": "0" * 40})[0] == 0
    code, log, _ = check(clone, {"github.event.before": "1" * 40})
    assert code == 0 and "using no base" in log


def test_annotations_have_the_lines_of_the_head_and_alerts_those_of_the_checkout(tree, check):
    clone = pull_request(tree)
    head = clone.git("rev-parse", "HEAD")
    clone.git("switch", "-q", "--detach", "origin/main")
    clone.edit("k_sm90.py", "def kernel", "# One line more.\ndef kernel").commit()
    clone.git("update-ref", "refs/remotes/origin/main", "HEAD")
    clone.git("merge", "-q", "--no-edit", head)
    given = {"github.event.pull_request.head.sha": head, "inputs.sarif-file": "out.sarif"}
    code, log, _ = check(clone, given, GITHUB_BASE_REF="main")
    assert code == 1 and log.startswith("::error file=k_sm90.py,line=5,")
    (alert,) = json.loads(clone.read("out.sarif"))["runs"][0]["results"]
    assert alert["locations"][0]["physicalLocation"]["region"]["startLine"] == 6


def pushed(tree, branch, before):
    context = {"github.event.before": before, "github.event.repository.default_branch": "main"}
    variables = {"GITHUB_EVENT_NAME": "push", "GITHUB_REF": f"refs/heads/{branch}"}
    return context | {"inputs.sarif-file": str(tree.root.with_name("out.sarif"))}, variables


def test_a_push_keeps_old_alerts_open_without_failing_on_them(tree, check):
    example(tree).commit().write({"notes.txt": "x"}).commit()
    context, variables = pushed(tree, "main", tree.git("rev-parse", "HEAD~"))
    assert check(tree, context, **variables)[0] == 0
    (alert,) = json.loads(tree.read("../out.sarif"))["runs"][0]["results"]
    assert alert["level"] == "error"


def test_a_push_is_not_blamed_for_the_default_branch(tree, check):
    siblings(tree).commit().git("switch", "-qc", "topic")
    before = tree.write({"notes.txt": "x"}).commit().git("rev-parse", "HEAD")
    tree.git("switch", "-q", "main")
    tree.edit("k_sm90.py", "    store(", "    barrier()\n    store(").commit()
    tree.git("update-ref", "refs/remotes/origin/main", "HEAD")
    tree.git("switch", "-q", "topic")
    tree.git("merge", "-q", "--no-edit", "main")
    context, variables = pushed(tree, "topic", before)
    assert check(tree, context, **variables)[0] == 0


def test_a_new_branch_is_checked_against_the_default_branch(tree, check):
    context, variables = pushed(tree, "topic", "0" * 40)
    assert check(pull_request(tree), context, **variables)[0] == 1


def test_a_shallow_clone_fails_and_says_what_to_do(tree, check):
    clone = pull_request(tree, "--depth=1")
    before = {"github.event.before": tree.git("rev-parse", "HEAD~")}
    for code, log, _ in (check(clone, GITHUB_BASE_REF="main"), check(clone, before)):
        assert code == 2 and "fetch-depth: 0" in log


def test_old_findings_fail_only_without_a_base(tree, check):
    example(tree).commit()
    assert [check(tree, {"inputs.base": base})[0] for base in ("HEAD", "none")] == [0, 1]


def test_strict(tree, check):
    siblings(tree).write({"k_sm90.py": "x = (\n"}).commit()
    assert [check(tree, {"inputs.strict": s})[0] for s in ("false", "true", "yes")] == [0, 1, 2]


@pytest.mark.parametrize("name", ["root", "config", "base", "select", "ignore", "strict"])
def test_an_input_is_never_code_or_an_option(tree, check, name):
    siblings(tree).commit()
    for value in ('"; touch made; "', "$(touch made)", "--help"):
        assert check(tree, {f"inputs.{name}": value})[0] == 2
    assert not (tree.root / "made").exists()


def test_no_script_holds_an_expression():
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


def test_installing_runs_nothing_of_the_checked_tree(tree, tmp_path):
    tree.write({f"{name}.py": "raise SystemExit('the tree ran')" for name in ("venv", "pip")})
    python = {"steps.python.outputs.python-path": sys.executable}
    places = {"RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(PROJECT)}
    done = run_step("Install lockstep", tree.root, python, **places)
    assert done.returncode == 0, done.stderr
    assert subprocess.check_output([tmp_path / "lockstep/bin/lockstep", "--version"])


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_the_action_and_the_workflows_that_use_it(tree):
    used = [text.replace("OWNER/lockstep@main", "./") for _, text in SNIPPETS if "OWNER/" in text]
    # actionlint does not look into an action's steps, so they are given to it as a job too.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    inlined = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}})
    tree.write({f".github/workflows/{n}.yml": text for n, text in enumerate([*used, inlined])})
    tree.write({"action.yml": (PROJECT / "action.yml").read_bytes()}).commit()
    done = subprocess.run(["actionlint"], cwd=tree.root, capture_output=True, text=True)
    assert (len(used), done.returncode, done.stdout) == (2, 0, "")


def shell(tree, script, **environment):
    environment["PATH"] = f"{tree.root.parent}:{BIN}:{os.environ['PATH']}"
    return subprocess.run(["sh", "-ec", script], cwd=tree.root, env=os.environ | environment)


def test_the_gitlab_job(tree):
    (job,) = [yaml.safe_load(text)["lockstep"] for _, text in SNIPPETS if "GIT_DEPTH" in text]
    clone = pull_request(tree)
    base = clone.git("rev-parse", "HEAD~")
    script = "\n".join(line for line in job["script"] if not line.startswith("pip "))
    assert shell(clone, script, CI_MERGE_REQUEST_DIFF_BASE_SHA=base).returncode == 1
    assert "barrier()" in clone.read(job["artifacts"]["paths"][0])


@pytest.mark.parametrize("script", [text for _, text in SNIPPETS if "gh issue" in text])
def test_filing_an_issue(tree, script):
    recorder = tree.root.with_name("gh")
    recorder.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > arguments\ncat > body\n')
    recorder.chmod(0o755)
    shell(example(tree), script)
    title = tree.loud()[0]["message"]
    assert tree.read("arguments").splitlines()[2:] == ["--title", title, "--body-file", "-"]
    assert "## Checklist" in tree.read("body")
