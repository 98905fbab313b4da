"""What each ptxas accepts for each chip."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from pathlib import Path

from lockstep.semantics.targets.hardware.ptx import counted
from scripts.hardware.compilers import Toolkit, ask
from scripts.hardware.templates import instructions_of

Support = frozenset[tuple[str, str]]
"""The releases and chips that accept something."""

REGISTERS = dict(p="pred", b="b8", h="b16", r="b32", l="b64", q="b128", f="f32", d="f64")  # noqa: C408
_REGISTER = re.compile(rf"(?<![\w.%:])[{''.join(REGISTERS)}]\b")
_COMPLAINT = re.compile(r"line (\d+); (error|fatal) *: (.*)")
_OF_THE_CHIP = re.compile(r"target|\.version|architecture|crashes")
_NESTED = re.compile(r"\.\w+::[\w:]+|\.\d+x\w+")
_CRASH = "ptxas crashes"
"""Some releases do so at random, so such a form is left out."""
_BATCH = 2000


def support_of(toolkits: Sequence[Toolkit]) -> dict[str, Support]:
    """A form is accepted where it is with any operands."""
    oldest, newest = toolkits[0], toolkits[-1]
    lines = _well_formed(newest, template_lines())
    # What passes at all three corners passes everywhere, and is not asked about again.
    plain = _parsable(oldest, lines)
    for toolkit, chip in ((oldest, "sm_50"), (newest, newest.chips[0]), (newest, newest.chips[-1])):
        plain = _accepted(toolkit, chip, plain)
    everywhere = frozenset((kit.release, chip) for kit in toolkits for chip in kit.chips)
    universal = dict.fromkeys(map(form_of, plain), everywhere)
    forms = {line: form for line in lines if (form := form_of(line)) not in universal}
    support, crashing = defaultdict(set), set()
    for toolkit in toolkits:
        known = _well_formed(toolkit, _parsable(toolkit, list(forms)))
        for chip in toolkit.chips:
            cell = toolkit.release, chip
            for line, said in zip(known, complaints(toolkit, chip, known), strict=True):
                if not said:
                    support[forms[line]].add(cell)
                elif said == [_CRASH]:
                    crashing.add(forms[line])
    return universal | {f: frozenset(cells) for f, cells in support.items() if f not in crashing}


def template_lines() -> list[str]:
    templates = Path(__file__).with_name("probes") / "forms.ptx"
    return list(dict.fromkeys(instructions_of(templates.read_text())))


def form_of(line: str) -> str:
    if special := re.search(r"%[a-z]\w+", line):
        return special[0]
    mnemonic, _, operands = line.rstrip(";").partition(" ")
    operands = re.sub(r"\[[^]]*\]|\{[^}]*\}", "x", operands)
    return counted(mnemonic, operands.count(",") + bool(operands))


def _accepted(toolkit: Toolkit, chip: str, lines: list[str]) -> list[str]:
    judged = zip(lines, complaints(toolkit, chip, lines), strict=True)
    return [line for line, said in judged if not said]


def _well_formed(toolkit: Toolkit, lines: list[str]) -> list[str]:
    """The lines that ptxas faults at most for the chip."""
    chip = "sm_100a" if "sm_100a" in toolkit.chips else "sm_90"
    judged = zip(lines, complaints(toolkit, chip, lines), strict=True)
    return [line for line, said in judged if all(map(_OF_THE_CHIP.search, said))]


def _parsable(toolkit: Toolkit, lines: list[str]) -> list[str]:
    """ptxas stops at a `.a::b` or `.4x8b` that it does not know, so each would cost a run."""
    nested = sorted({word for line in lines for word in _NESTED.findall(line)})
    said = complaints(toolkit, "sm_75", [f"ld{word}.u32 r, [l];" for word in nested])
    unknown = {word for word, text in zip(nested, said, strict=True) if "Parsing" in str(text)}
    return [line for line in lines if unknown.isdisjoint(_NESTED.findall(line))]


@lru_cache(maxsize=50_000)
def _numbered(line: str) -> str:
    """ptxas refuses a register that stands twice in some vectors."""
    numbers = count()
    return _REGISTER.sub(lambda register: f"{register[0]}{next(numbers)}", line)


def module(toolkit: Toolkit, chip: str, lines: Sequence[str]) -> str:
    """The first of `lines` is line 2."""
    body = "\n".join(map(_numbered, lines))
    declared = " ".join(f".reg .{kind} {name}<300>;" for name, kind in REGISTERS.items())
    if not re.search(r"\bq\d", body):
        declared = declared.replace(".reg .b128 q<300>;", "")
    head = f".version {toolkit.ptx_version} .target {chip} .address_size 64"
    return f"{head} .visible .entry k() {{ {declared}\n{body}\nret; }}\n"


def complaints(toolkit: Toolkit, chip: str, lines: Sequence[str]) -> list[list[str]]:
    """For each line. ptxas names every line that it rejects, unless one stops it."""
    said: list[list[str]] = []
    size = _BATCH
    while batch := lines[len(said) : len(said) + size]:
        # The last line is an error, so that no code is generated, and shows that ptxas got there.
        source = module(toolkit, chip, [*batch, "add.u32 r;"])
        by_line = defaultdict(list)
        stopped_at = None
        answer = ask(toolkit.ptxas, f"-arch={chip}", name="k.ptx", source=source)
        for number, kind, text in _COMPLAINT.findall(answer.err):
            by_line[int(number) - 2].append(text)
            stopped_at = int(number) - 2 if kind == "fatal" else stopped_at
        if len(batch) in by_line:
            said += (by_line[position] for position in range(len(batch)))
            size = min(2 * size, _BATCH)
        elif stopped_at is not None and stopped_at >= 0:
            said += (by_line[position] for position in range(stopped_at + 1))
            size = max(size // 2, 50)
        elif len(batch) > 1:
            size = len(batch) // 2
        else:
            said.append([_CRASH])
    return said
