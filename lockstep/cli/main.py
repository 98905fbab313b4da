"""The `lockstep` command, and the one place where errors become exit codes."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NoReturn

from lockstep.cli.exits import EXIT_CLOSED_PIPE, EXIT_FAILURE, EXIT_INTERRUPTED, UsageError
from lockstep.core.errors import LockstepError
from lockstep.core.facts.progress import tracker
from lockstep.core.facts.workers import WorkerDiedError
from lockstep.core.snapshot.git import MissingObjectError

# Importing click is a tenth of a hook's time, so these go around it, with `--staged` or not.
_USUAL_CHECKS: dict[tuple[str, ...], str] = {
    ("check",): "text",
    ("check", "--format", "json"): "json",
}


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A path need not fit the locale.
    if sys.stderr and sys.stderr.isatty():
        tracker.set(_with_bar)
    code = run(sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    # Freeing everything would only delay the exit, and Python would complain of a closed pipe.
    os._exit(code)


def run(arguments: list[str]) -> int:
    try:
        return _invoke(arguments)
    except UsageError as error:
        _complain(str(error))
    except BrokenPipeError:
        return EXIT_CLOSED_PIPE
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except (LockstepError, MissingObjectError, WorkerDiedError, OSError) as error:
        _complain(f"lockstep: {error}")
    except Exception as error:
        if os.environ.get("LOCKSTEP_DEBUG"):
            raise
        advice = "Please report it; LOCKSTEP_DEBUG=1 shows where."
        _complain(f"lockstep: internal error: {error!r}. {advice}")
    return EXIT_FAILURE


def _invoke(arguments: list[str]) -> int:
    staged = arguments[-1:] == ["--staged"]
    if output_format := _USUAL_CHECKS.get(tuple(arguments[:-1] if staged else arguments)):
        from lockstep.cli.checking import checked
        from lockstep.cli.printing import show

        return show(checked(output_format, (), (), False, staged=staged), output_format)
    from lockstep.cli.group import invoke

    return invoke(arguments)


def _with_bar(steps: Iterable[Any], total: int, label: str) -> Iterator[Any]:
    import click

    from lockstep.output.terminal import printable

    with click.progressbar(steps, total, printable(label), file=sys.stderr, show_pos=True) as shown:
        yield from shown


def _complain(message: str) -> None:
    """Messages quote paths, keys and source text of a tree that may be hostile."""
    import click

    from lockstep.output.terminal import printable

    click.echo("\n".join(map(printable, message.split("\n"))), err=True)
