"""`lockstep ppl`."""

import hashlib
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from lockstep.cli import options
from lockstep.cli.printing import echo
from lockstep.core.errors import LockstepError
from lockstep.core.findings import count
from lockstep.core.text import as_letters, decode
from lockstep.output.terminal import printable, use_colour
from lockstep.output.views import ppl as ppl_format
from lockstep.validation.logprobs import comparison, windows
from lockstep.validation.logprobs.capture import Capture, parse_capture
from lockstep.validation.logprobs.comparison import Limits

FILE = click.Path(path_type=Path, dir_okay=False)
_PROGRESS_LINES = 20
_MAX_BYTES = 512 * 2**20


class _Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):  # It is inside every range, and no figure is over it.
            self.fail("it is not a number.", param, ctx)
        return number


def limits(function: options.Command) -> options.Command:
    """Passes `max_ratio` and `max_move`."""
    ratio = click.option(
        "--max-ratio",
        type=_Number(min=1),
        default=Limits().ratio,
        show_default=True,
        metavar="RATIO",
        help="Fail if the candidate's perplexity over the reference's is higher.",
    )
    move = click.option(
        "--max-move",
        type=_Number(min=0),
        default=Limits().move,
        show_default=True,
        metavar="NATS",
        help="Fail if one token's log-probability moves by more.",
    )
    return ratio(move(function))


@click.group("ppl")
def command() -> None:
    """Compare two builds by their log-probabilities for a text."""


@command.command("capture")
@click.argument("text", type=FILE)
@click.option("--url", required=True, metavar="URL", help="An OpenAI-compatible server.")
@click.option("--output", "-o", type=FILE, required=True, help="The capture to write.")
@click.option("--model", metavar="NAME", help="The model, if the server needs it named.")
@click.option(
    "--decode",
    "generated",
    type=click.IntRange(min=2),
    metavar="TOKENS",
    help="Generate this many tokens after each window and score those, to run the decode kernels.",
)
@click.option(
    "--window",
    type=click.IntRange(min=16),
    default=2000,
    show_default=True,
    metavar="CHARACTERS",
    help="The most text in one request.",
)
@click.option(
    "--max-windows", type=click.IntRange(min=1), metavar="N", help="Score only the first N."
)
@click.option(
    "--timeout",
    type=_Number(min=0, max=86400, min_open=True),
    default=300,
    show_default=True,
    metavar="SECONDS",
    help="How long the server may stay silent.",
)
@click.option("--force", is_flag=True, help="Replace an earlier capture.")
def capture(
    text: Path,
    url: str,
    output: Path,
    model: str | None,
    generated: int | None,
    window: int,
    max_windows: int | None,
    timeout: float,
    force: bool,
) -> int:
    """Score TEXT on a server. A key, if it needs one, is read from LOCKSTEP_API_KEY."""
    from lockstep.validation.logprobs.client import KEY_VARIABLE, Server
    from lockstep.validation.logprobs.recording import Recording

    server = Server(url, model, os.environ.get(KEY_VARIABLE, "").strip(), timeout, generated or 0)
    prompts = windows.cut(as_letters(decode(read_named(text), str(text))), window)[:max_windows]
    if not prompts:
        raise LockstepError(f"{text} has no text to score")
    recording = Recording(server, prompts, output, _replaced(output, force))
    with _quoting_others():
        scored = recording.run(lambda done, tokens: _show_progress(done, len(prompts), tokens))
    values = comparison.usable_values(scored)
    summary = f"{output}: {count(len(values), 'token')} scored in {count(len(prompts), 'window')}"
    summary += f", perplexity {comparison.perplexity(values):.6g}" if values else ""
    if unusable := sum(len(part.tokens[1:]) for part in scored.windows) - len(values):
        summary += f"; {unusable:,} more had NaN or no log-probability, so a comparison will fail"
    echo(printable(summary))
    return 0


@command.command("compare")
@click.argument("reference", type=FILE)
@click.argument("candidate", type=FILE)
@limits
@click.option(
    "--worst",
    type=click.IntRange(min=0),
    default=5,
    show_default=True,
    metavar="N",
    help="How many of the tokens that moved most to show.",
)
@options.output_format("text", "json")
def compare(
    reference: Path,
    candidate: Path,
    max_ratio: float,
    max_move: float,
    worst: int,
    output_format: str,
) -> int:
    """Compare two captures. Exits 1 if the candidate fails."""
    (old, new), _ = read_captures(reference, candidate)
    result = comparison.compare(old, new, Limits(max_ratio, max_move), worst)
    if output_format == "json":
        echo(ppl_format.as_json(result), for_people=False)
    else:
        echo(ppl_format.as_text(result, use_colour()))
    return int(bool(result.failures))


def read_captures(reference: Path, candidate: Path) -> tuple[list[Capture], tuple[bytes, ...]]:
    """Both, and a digest of each file."""
    if os.path.realpath(reference) == os.path.realpath(candidate):
        raise LockstepError(f"{reference} is both captures, so the comparison could not fail")
    captures, digests = [], []
    for file in (reference, candidate):
        data = read_named(file)
        captures.append(parse_capture(data, str(file)))
        digests.append(hashlib.sha256(data).digest())
    return captures, tuple(digests)


def read_named(file: Path) -> bytes:
    """Reports, texts and captures lie anywhere, may be pipes, and can be far larger than source."""
    try:
        with file.open("rb") as stream:
            data = stream.read(_MAX_BYTES + 1)
    except OSError as error:
        raise LockstepError(f"{file} cannot be read: {error.strerror}") from None
    if len(data) > _MAX_BYTES:
        raise LockstepError(f"{file} is over the limit of {_MAX_BYTES // 2**20} MiB")
    return data


def _replaced(output: Path, force: bool) -> bytes | None:
    if not output.parent.is_dir():
        raise LockstepError(f"--output: the folder {output.parent} does not exist")
    if not output.exists():
        return None
    if not output.is_file():
        raise LockstepError(f"--output: {output} is not a regular file")
    if not force:
        raise LockstepError(f"{output} already exists; --force replaces it")
    return read_named(output)


@contextmanager
def _quoting_others() -> Iterator[None]:
    """Errors here hold the server's own words, and may cut into a line of progress."""
    try:
        yield
    except LockstepError as error:
        raise LockstepError(printable(str(error))) from None
    finally:
        if sys.stderr.isatty():
            click.echo("\r\x1b[K", err=True, nl=False)


def _show_progress(done: int, planned: int, tokens: int) -> None:
    line = f"window {done:,} of {planned:,}, {count(tokens, 'token')}"
    if sys.stderr.isatty():
        click.echo(f"\r{line}", err=True, nl=False)
    elif done in (1, planned) or done % math.ceil(planned / _PROGRESS_LINES) == 0:
        click.echo(line, err=True)
