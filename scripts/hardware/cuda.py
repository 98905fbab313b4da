"""What each nvcc accepts for each chip: its headers' device functions, and probes/words.txt."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from lockstep.semantics.targets.hardware.overloads import call_form, plain_type
from scripts.hardware.compilers import WRITTEN, Toolkit, ask, chip_order
from scripts.hardware.ptx import Support

UNDECLARED, UNASSEMBLED = "undeclared", "unassembled"

# nvcc is slow, so it is asked about these. Any other chip has what either neighbour has.
_LEVELS = (
    "sm_52",
    "sm_53",
    "sm_60",
    "sm_61",
    "sm_70",
    "sm_75",
    "sm_80",
    "sm_89",
    "sm_90",
    "sm_90a",
)
_NEWEST = ("sm_100a", "sm_120a")
_HEADERS = (
    *("cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "cuda_fp6.h", "cuda_fp4.h", "mma.h"),
    *("cuda_pipeline_primitives.h", "cooperative_groups.h"),
)
_INCLUDES = "".join(
    f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in _HEADERS
)
_INCLUDES += "#if __CUDA_ARCH__ >= 700\n#include <cuda_awbarrier_primitives.h>\n#endif\n"
_OPTIONS = ("-std=c++17", "-w", "-Wno-deprecated-gpu-targets", "-Xcudafe", "--error_limit=100000")
_ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)")
_FUNCTION = re.compile(r"(.*?)\b(\w+)\s*\(([^()]*)\)\s*(?:noexcept\s*(?:\(true\))?|throw\s*\(\))?")
_INTRINSIC = re.compile(r"(?!.*(?:_impl|internal))(?:__\w+|atomic\w+|h2?[a-z]\w+|cuda\w+|make_\w+)")
_PARAMETER_NAME = re.compile(r"(?<=[\w*&\s])\b(?!(?:int|long|short|char|const)\b)\w+$")


def support_of(toolkits: Sequence[Toolkit]) -> tuple[dict[str, Support], set[str]]:
    """With the forms that fail as they are parsed, and so even in a function that nothing calls."""
    probes = _probes(toolkits)
    on_the_newest = verdicts(toolkits[-1], _NEWEST[0], probes)
    accepted: dict[tuple[str, str], set[str]] = {}
    faults = defaultdict(set)
    for toolkit in toolkits:
        earlier: set[str] = set()
        for chip in filter(toolkit.chips.__contains__, (*_LEVELS, *_NEWEST)):
            # What an older chip or release has, and the newest still has, needs no asking.
            earlier = earlier.union(*(forms for (_, c), forms in accepted.items() if c == chip))
            kept = {form for form in earlier if not on_the_newest[form]}
            said = verdicts(toolkit, chip, {f: p for f, p in probes.items() if f not in kept})
            earlier = accepted[toolkit.release, chip] = kept | {f for f in said if not said[f]}
            for form, fault in said.items():
                faults[form].add(fault)
    support = defaultdict(set)
    for toolkit in toolkits:
        for chip in toolkit.chips:
            for level in _levels_for(chip):
                for form in accepted.get((toolkit.release, level), ()):
                    support[form].add((toolkit.release, chip))
    undeclared = {form for form, kinds in faults.items() if UNASSEMBLED not in kinds}
    return {form: frozenset(cells) for form, cells in support.items()}, undeclared


def _levels_for(chip: str) -> Sequence[str]:
    below = [level for level in _LEVELS if chip_order(level) <= chip_order(chip)]
    above = [level for level in _LEVELS if chip_order(level) >= chip_order(chip)]
    return [*below[-1:], above[0]] if above else _NEWEST


def _probes(toolkits: Sequence[Toolkit]) -> dict[str, str]:
    """By form, a kernel `K` on one line."""
    words = (Path(__file__).with_name("probes") / "words.txt").read_text().splitlines()
    probes = dict(line.split("  ", 1) for line in words if not line.startswith("//"))
    for toolkit, chip in ((toolkits[-1], _NEWEST[0]), (toolkits[0], "sm_61")):
        text = ask(
            toolkit.nvcc, *_OPTIONS, "-E", f"-arch={chip}", name="k.cu", source=_INCLUDES
        ).out
        for result, name, types in _device_functions(text):
            passed = (f"*({type_}*)(m + {64 * n})" for n, type_ in enumerate(types))
            call = f"{name}({', '.join(passed)})"
            body = call if result == "void" else f"auto v = {call}; *(decltype(v)*)m = v"
            form = call_form(name, list(map(plain_type, types)))
            probes.setdefault(form, f"__global__ void K(char* m) {{ {body}; }}")
    return probes


def _device_functions(text: str) -> Iterator[tuple[str, str, list[str]]]:
    for head in _outermost(re.sub(r"(?m)^\s*#.*", "", text)):
        found = _FUNCTION.fullmatch(" ".join(_ATTRIBUTE.sub(" ", head).split()))
        if found and "((device))" in head and "template" not in head:
            declared = (item.partition("=")[0].strip() for item in found[3].split(","))
            types = [_PARAMETER_NAME.sub("", item).replace("&", "") for item in declared]
            if _INTRINSIC.fullmatch(found[2]):
                result = (found[1].split() or [""])[-1]
                yield result, found[2], [t for t in types if t not in ("", "void")]


def _outermost(text: str) -> Iterator[str]:
    """The heads of the declarations that are in no namespace, class or function."""
    hiding, head = [False], ""
    for piece in re.findall(r'"(?:[^"\\\n]|\\.)*"|[{};]|[^{};"]+', text):
        if piece not in ("{", "}", ";"):
            head += '""' if piece[0] == '"' else piece
            continue
        if not hiding[-1]:
            yield head
        if piece == "{":
            hiding.append(hiding[-1] or head.split() != ["extern", '""'])
        elif piece == "}":
            hiding.pop()
        head = ""


def verdicts(toolkit: Toolkit, chip: str, probes: dict[str, str]) -> dict[str, str]:
    """How each fails, or nothing. A probe is a line with a kernel `K`."""
    if not probes:
        return {}
    forms = list(probes)
    lines = (re.sub(r"\bK\b", f"probe_{n}_", probes[form]) for n, form in enumerate(forms, 1))
    # After an error in a kernel's head, the parser skips to the next semicolon.
    source = _INCLUDES + "#line 1\n" + ";\n".join(lines) + ";\n"
    options = (*_OPTIONS, "-ptx", f"-arch={chip}", "-o", WRITTEN)
    answer = ask(toolkit.nvcc, *options, name="k.cu", source=source)
    if answer.out:  # For some chips nvcc goes on to run ptxas, and fails after writing the PTX.
        failed = _unassembled(toolkit, chip, answer.out)
        return {form: UNASSEMBLED * (n in failed) for n, form in enumerate(forms, 1)}
    named = re.findall(r"^k\.cu\((\d+)\): error|at line (\d+) of k\.cu", answer.err, re.M)
    said = {forms[int(own or through) - 1]: UNDECLARED for own, through in named}
    late = re.findall(r"^k\.cu\((\d+)\):? Error", answer.err, re.M)
    said |= {forms[int(line) - 1]: UNASSEMBLED for line in late}
    if said or len(forms) == 1:
        said = said or {forms[0]: UNASSEMBLED}
        return said | verdicts(toolkit, chip, {f: p for f, p in probes.items() if f not in said})
    if ask(toolkit.nvcc, *options, name="k.cu", source=_INCLUDES).failed:
        raise SystemExit(f"{toolkit.nvcc} cannot compile its own headers:\n{answer.err[:500]}")
    halves = ({form: probes[form] for form in forms[start::2]} for start in (0, 1))
    return {form: fault for half in halves for form, fault in verdicts(toolkit, chip, half).items()}


def _unassembled(toolkit: Toolkit, chip: str, ptx: str) -> set[int]:
    """A header refuses a chip with an instruction, or by calling a function that does not exist."""
    virtual = chip.replace("sm_", "compute_")
    said = ask(toolkit.ptxas, f"-arch={virtual}", name="k.ptx", source=ptx).err
    rejected = set(map(int, re.findall(r"line (\d+); (?:error|fatal)", said)))
    failed, probe = set(), 0
    for number, line in enumerate(ptx.splitlines(), 1):
        if head := re.match(r"[.\w ]*\.(?:entry|func)\b(?:.*probe_(\d+)_)?", line):
            probe = int(head[1] or 0)
        elif number in rejected or "not_supported" in line:
            failed.add(probe)
    return failed
