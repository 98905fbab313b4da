"""The options that commands share. `tree` and `change` pass keywords that `Request` takes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

root = click.option(
    "--root",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="The tree to read. Default: the git top level, else this folder.",
)
config = click.option(
    "--config",
    metavar="FILE|PACK",
    help="The rules. Default: lockstep.toml, else pyproject.toml, else none.",
)
rev = click.option("--rev", metavar="REV", help="Read this commit instead of the work tree.")
no_cache = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
staged = click.option("--staged", is_flag=True, help="Read the index, against HEAD.")
base = click.option(
    "--base",
    metavar="REV|DIR",
    help="Compare with the merge base with REV, or with another folder.",
)


def tree(command: Command) -> Command:
    """For commands that read one tree."""
    return root(config(rev(no_cache(command))))


def change(command: Command) -> Command:
    """For commands that also compare it with a base."""
    return tree(staged(base(command)))


def output_format(*choices: str) -> Callable[[Command], Command]:
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(choices),
        default=choices[0],
        show_default=True,
        help="How to print the results.",
    )


def selection(command: Command) -> Command:
    """Passes `only`, `ignore` and `strict`."""
    strict = click.option("--strict", is_flag=True, help="Make errors of warnings.")
    only = _rules_option("--select", "only", "Report only these rules.")
    ignore = _rules_option("--ignore", "ignore", "Leave these rules out.")
    return only(ignore(strict(command)))


def detail(command: Command) -> Command:
    """Passes `verbose` and `full`."""
    verbose = click.option("--verbose", "-v", is_flag=True, help="Show notes too.")
    full = click.option("--full", is_flag=True, help="Show every finding and site, however many.")
    return verbose(full(command))


def complete_rules(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    from lockstep.engine.run.selection import RULE_NAMES

    earlier, comma, start = typed.rpartition(",")
    return [earlier + comma + name for name in sorted(RULE_NAMES) if name.startswith(start)]


def _rules_option(flag: str, keyword: str, text: str) -> Callable[[Command], Command]:
    return click.option(
        flag, keyword, multiple=True, metavar="RULE,...", shell_complete=complete_rules, help=text
    )
