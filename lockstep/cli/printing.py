"""Put results on the screen, and turn them into an exit code."""

import os
import sys
from contextlib import suppress
from importlib import import_module

from lockstep.output.results import Results
from lockstep.output.terminal import printable, use_colour

_MOST_PROBLEMS = 20


def show(results: Results, output_format: str, verbose: bool = False, full: bool = False) -> int:
    """Print the results. 2 if something could not be checked, else 1 if there is an error."""
    is_text = output_format == "text"
    results = results._replace(verbose=verbose, full=full, colour=is_text and use_colour())
    echo(import_module(f"lockstep.output.formats.{output_format}").render(results), is_text)
    if results.outcome.problems:
        if not is_text or not _streams_are_joined():
            complain(results.outcome.problems)
        return 2
    return int(any(finding.severity == "error" for finding in results.outcome.findings))


def echo(text: str, for_people: bool = True) -> None:
    """In the terminal's encoding for people, and else in UTF-8. A closed pipe is no error."""
    encoding = (for_people and getattr(sys.stdout, "encoding", None)) or "utf-8"
    try:
        if sys.stdout:
            sys.stdout.flush()
            sys.stdout.buffer.write(f"{text}\n".encode(encoding, "backslashreplace"))
            sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(problems: tuple[str, ...]) -> None:
    import click

    for problem in problems[:_MOST_PROBLEMS]:
        click.echo(f"lockstep: {printable(problem)}", err=True)
    if len(problems) > _MOST_PROBLEMS:
        click.echo(f"lockstep: ... and {len(problems) - _MOST_PROBLEMS:,} more", err=True)


def _streams_are_joined() -> bool:
    with suppress(OSError, ValueError, AttributeError):
        return os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno())
    return False
