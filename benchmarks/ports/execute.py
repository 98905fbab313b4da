"""Run many generated functions. Each gives what it emitted and what it traced, or `None`."""

import subprocess
import tempfile
from collections.abc import Callable
from itertools import product
from pathlib import Path

Behaviour = tuple[object, object] | None
INPUTS = [(a, b, (a * 5 + b * 3) % 11) for a, b in product(range(6), range(5))]

_C_START = """\
#include <stdio.h>
static unsigned shared, own;
static unsigned mix(unsigned x, unsigned y) { return x * 31 + y; }
static void emit(unsigned tag, unsigned value) { shared = (shared * 33 + tag) * 65599 + value; }
static void __syncthreads(void) { emit(99, 0); }
static void trace_sibling(unsigned value) { own = own * 65599 + value + 1; }
static void trace_source(unsigned value) {}
static void run(unsigned (*step)(unsigned, unsigned, unsigned)) {
  shared = own = 0;
  for (unsigned a = 0; a < 6; a++)
    for (unsigned b = 0; b < 5; b++) emit(0, step(a, b, (a * 5 + b * 3) % 11));
  printf("%u %u\\n", shared, own);
}
"""


def run_c(texts: list[str]) -> list[Behaviour]:
    """One gcc call for them all, with each setting of the macros that a text tests."""
    parts, owners = [_C_START], []
    for number, text in enumerate(texts):
        macros = [macro for macro in ("WIDE", "FAST") if macro in text]
        for settings in product(("undef", "define"), repeat=2):
            wanted = dict(zip(("WIDE", "FAST"), settings, strict=True))
            key = (number, *(wanted[macro] for macro in macros))
            if key not in owners[-3:]:
                name = f"case{len(owners)}"
                parts += (f"#{word} {macro}" for macro, word in wanted.items())
                parts.append(text.replace("step_sm90", name).replace("step_sm100", name))
                parts.append(f"#undef WIDE\n#undef FAST\n#define RUN{len(owners)} {name}")
            else:
                earlier = len(owners) - 1 - owners[::-1][:3].index(key)
                parts.append(f"#define RUN{len(owners)} RUN{earlier}")
            owners.append(key)
    parts += ("int main(void) {", *(f"run(RUN{at});" for at in range(len(owners))), "}")
    if (lines := _built_and_run("\n".join(parts))) is not None:
        rows = [line.split() for line in lines]
        return [tuple(zip(*rows[at : at + 4], strict=True)) for at in range(0, len(rows), 4)]
    half = len(texts) // 2
    return [*run_c(texts[:half]), *run_c(texts[half:])] if half else [None]


def _built_and_run(program: str) -> list[str] | None:
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder, "cases")
        command = ["gcc", "-O0", "-w", "-pipe", "-x", "c", "-o", binary, "-"]
        if subprocess.run(command, input=program, text=True, capture_output=True).returncode:
            return None
        try:
            return subprocess.check_output([binary], text=True, timeout=10).splitlines()
        except subprocess.SubprocessError:
            return None


def run_python(texts: list[str]) -> list[Behaviour]:
    return [_run_python(text) for text in texts]


def _run_python(text: str) -> Behaviour:
    shared, own = list[object](), list[object]()
    names: dict[str, Callable[..., object]] = {
        "mix": lambda x, y: (x * 31 + y) % 2**32,
        "emit": lambda *what: shared.append(what),
        "__syncthreads": lambda: shared.append("barrier"),
        "trace_sibling": own.append,
        "trace_source": lambda _: None,
    }
    try:
        exec(text, names)
        step = names.get("step_sm90") or names["step_sm100"]
        for arguments in INPUTS:
            shared.append(step(*arguments))
    except (SyntaxError, NameError):
        return None
    return shared, own
