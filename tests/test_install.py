"""lockstep works when it is installed, with no checkout to fall back on."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.output.samples import PROJECT
from tests.releases import cudnn_frontend
from tests.support import Tree


def copy_of_project(folder):
    for name in ("lockstep", "rules"):
        shutil.copytree(PROJECT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(PROJECT / name, folder)
    return folder


def wheel(source):
    # `build` makes the wheel from a source distribution, so that is tested too.
    subprocess.run([sys.executable, "-m", "build"], cwd=source, check=True)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    Tree(source).commit()
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("origin", [wheel, git_url])
def test_an_installed_lockstep_checks_with_a_shipped_pack(tmp_path, origin):
    source, environment = copy_of_project(tmp_path / "source"), tmp_path / "environment"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python"]
    subprocess.run([*pip, "install", "-q", "--no-compile", origin(source)], check=True)
    shutil.rmtree(source)

    def lockstep(*arguments):
        command = [environment / "bin/lockstep", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode in (0, 1) and not done.stderr, done.stderr
        return done.stdout

    release = cudnn_frontend("1.28.0")
    checked = lockstep("check", "--root", release, "--config", "cudnn-frontend", "--format=json")
    found = {(f["rule"], f["row"]) for f in json.loads(checked)["findings"]}
    assert ("unported-feature", "sdpa_fwd_prefill_sm107_fp8") in found
    assert lockstep("explain", "stale-gate").startswith("stale-gate\n")
