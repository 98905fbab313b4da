"""A scratch tree that tests fill, commit and run lockstep on."""

import json
import subprocess
from contextlib import chdir
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from click.testing import CliRunner

from lockstep.cli.main import run
from lockstep.engine.run.project import Request, open_project


class Result(NamedTuple):
    code: int
    out: str
    err: str


class Tree:
    def __init__(self, root: Path):
        self.root = root

    def write(self, files):
        """Text is dedented, bytes are written as they are, and `None` deletes."""
        for path, content in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            elif isinstance(content, bytes):
                file.write_bytes(content)
            else:
                file.write_text(dedent(content).lstrip("\n"), encoding="utf-8")
        return self

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def edit(self, path, old, new):
        text = self.read(path)
        assert old in text
        return self.write({path: text.replace(old, new).encode()})

    def link(self, path, destination):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).symlink_to(destination)
        return self

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True).strip()

    def commit(self, message="work"):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self

    def run(self, *arguments):
        with chdir(self.root), CliRunner().isolation() as (out, err, _):
            code = run([str(argument) for argument in arguments])
            return Result(code, out.getvalue().decode(), err.getvalue().decode())

    def findings(self, *options):
        result = self.run("check", "--format", "json", *options)
        assert result.code in (0, 1), result.err
        return json.loads(result.out)["findings"]

    def loud(self, *options):
        return [finding for finding in self.findings(*options) if finding["severity"] != "note"]

    def facts(self):
        return open_project(Request(self.root)).facts
