"""Check the hardware pack against real compilers.

usage: python -m benchmarks.hardware [--cuda BIN] [--clang PROGRAM] [ARCH ...]

Architectures that the compiler does not know are listed as skipped: sm_70, sm_72 and sm_101 need
CUDA 12. The AMD facts are checked only with --clang, which needs no ROCm.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from lockstep.core.config.load import PACKS, load_named
from lockstep.core.config.model import Config, Rules
from lockstep.core.config.targets import Target
from lockstep.semantics.targets.hardware import platform_of
from lockstep.semantics.targets.instructions import mnemonics

PROBES = [
    line
    for line in Path(__file__).with_name("probes.ptx").read_text().splitlines()
    if not line.startswith("//")
]
REGISTERS = {"p": "pred", "b": "b8", "h": "b16", "r": "b32", "l": "b64", "f": "f32", "d": "f64"}
HUGE_PTX = (
    ".shared .b8 s[400000]; mov.u32 r, %tid.x; mov.u32 q, s; add.u32 q, q, r;"
    " st.volatile.shared.u32 [q], r;"
)
HUGE_HIP = "__attribute__((shared)) volatile char s[400000]; s[i] = 1;"
ASSEMBLE = ("-Xclang", "-emit-obj")
BUILTINS = {
    "__builtin_amdgcn_mfma_f32_16x16x16f16": "V(_Float16,4){}, V(_Float16,4){}, F4{}, 0, 0, 0",
    "__builtin_amdgcn_mfma_f32_16x16x16bf16_1k": "V(short,4){}, V(short,4){}, F4{}, 0, 0, 0",
    "__builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8": "0L, 0L, F4{}, 0, 0, 0",
    "__builtin_amdgcn_mfma_f32_16x16x32_f16": "V(_Float16,8){}, V(_Float16,8){}, F4{}, 0, 0, 0",
    "__builtin_amdgcn_wmma_f32_16x16x16_bf16_w32": "V(short,16){}, V(short,16){}, V(float,8){}",
    "__builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12": "V(short,8){}, V(short,8){}, V(float,8){}",
    "__builtin_amdgcn_cvt_pk_fp8_f32": "1.0f, 2.0f, i, false",
}


def run(*command, source=""):
    return subprocess.run(command, input=source, capture_output=True, errors="replace", check=False)


def platform(arch):
    return platform_of(Config(Rules(target={"it": Target(arch=arch)}), "probe"), "it")


def assemble(cuda, arch, body, scratch, chip=None):
    """ptxas's complaints."""
    declared = " ".join(f".reg .{kind} {name};" for name, kind in REGISTERS.items())
    for version in ("9.0", "8.8"):
        (scratch / "probe.ptx").write_text(
            f".version {version}\n.target {arch}\n.address_size 64\n"
            f".visible .entry k() {{ {declared} .reg .b32 q;\n{body}\nret; }}\n"
        )
        done = run(
            cuda / "ptxas", f"-arch={chip or arch}", scratch / "probe.ptx", "-o", scratch / "out"
        )
        if "Unsupported .version" not in done.stderr:
            break
    return done.stderr if done.returncode else ""


def rejected_probes(cuda, arch, scratch):
    """ptxas names the line of each instruction that it rejects, so a few runs settle them all."""
    left = list(PROBES)
    while complaints := assemble(cuda, arch, "\n".join(left), scratch):
        lines = {int(line) - 5 for line in re.findall(r"line (\d+); (?:error|fatal)", complaints)}
        if not lines:
            left = [probe for probe in left if not assemble(cuda, arch, probe, scratch)]
            break
        left = [probe for position, probe in enumerate(left) if position not in lines]
    return set(PROBES) - set(left)


def macro_mistakes(arch, actual):
    facts = platform(arch)
    claimed = dict(d.partition("=")[::2] for d in (*facts.arch.defines, *facts.compiler.defines))
    for name, value in claimed.items():
        is_from_a_header = "(" in name
        if not is_from_a_header and (name not in actual or value not in ("", "?", actual[name])):
            yield f"{name} is {actual.get(name, 'undefined')}"
    for name in actual.keys() - claimed.keys():
        if any(fnmatchcase(name, pattern) for pattern in facts.compiler.undefined):
            yield f"{name} is defined"


def limit_mistakes(arch, limit):
    if limit != platform(arch).arch.shared_memory:
        yield f"the limit of shared memory is {limit}"


def verdict_mistakes(arch, names, rejected):
    if any(map(platform(arch).lacks, names)) != rejected:
        yield f"{' '.join(names)} is {'rejected' if rejected else 'accepted'}"


def nvidia_mistakes(cuda, arch, scratch):
    (scratch / "empty.cu").touch()
    plan = run(cuda / "nvcc", f"-arch={arch}", "-cubin", "--dryrun", scratch / "empty.cu").stderr
    flags = dict(re.findall(r' -D"?(\w+)=?(\w*)', next(s for s in plan.split("\n") if " -E " in s)))
    yield from macro_mistakes(arch, flags | {"__cplusplus": ""})
    chip = re.sub("f$", "a", arch)
    limit = re.search(r"(0x\w+) max", assemble(cuda, arch, HUGE_PTX, scratch, chip))
    yield from limit_mistakes(arch, int(limit[1], 16))
    rejected = rejected_probes(cuda, arch, scratch)
    for probe in PROBES:
        yield from verdict_mistakes(arch, mnemonics(probe), probe in rejected)


def compile_hip(clang, arch, body, *options, kind="global"):
    source = (
        "#define V(t, n) decltype([] { t __attribute__((ext_vector_type(n))) v{}; return v; }())\n"
        f"using F4 = V(float, 4);\n__attribute__(({kind})) inline void k(int i) {{ {body} }}\n"
    )
    source = source.replace("inline ", "") if kind == "global" else source
    flags = ("-x", "hip", "-std=c++20", "-nogpulib", "-nogpuinc", "--cuda-device-only")
    return run(clang, *flags, f"--offload-arch={arch}", *options, "-", "-o", "-", source=source)


def amd_mistakes(clang, arch):
    listing = compile_hip(clang, arch, "", "-E", "-dM").stdout
    # hipcc and the runtime's header add the platform's macro.
    actual = dict(re.findall(r"#define (\w+) ?(.*)", listing)) | {"__HIP_PLATFORM_AMD__": "1"}
    yield from macro_mistakes(arch, actual)
    limit = re.search(r"exceeds limit \((\d+)", compile_hip(clang, arch, HUGE_HIP, "-S").stderr)
    yield from limit_mistakes(arch, int(limit[1]))
    for name, arguments in BUILTINS.items():
        failed = compile_hip(clang, arch, f"(void){name}({arguments});", "-S").returncode
        yield from verdict_mistakes(arch, [name], bool(failed))
    for text in ("cp.async.commit_group;", "s_nop 0"):
        failed = compile_hip(clang, arch, f'asm volatile("{text}");', "-S", *ASSEMBLE).returncode
        yield from verdict_mistakes(arch, mnemonics(text), bool(failed))
    for letter in platform(arch).compiler.bad_constraints:
        unused = compile_hip(clang, arch, f'asm("" : "={letter}"(i));', "-S", kind="device")
        if "constraint" not in unused.stderr:
            yield f"the constraint {letter} is accepted"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuda", type=Path, default=Path(shutil.which("ptxas") or ".").parent)
    parser.add_argument("--clang")
    parser.add_argument("archs", nargs="*", help="default: all")
    args = parser.parse_args()
    known = run(args.cuda / "ptxas", "--help").stdout
    wrong = 0
    for arch in args.archs or load_named(str(PACKS / "hardware.toml")).rules.arch:
        with tempfile.TemporaryDirectory() as scratch:
            if f"'{arch}'" in known:
                mistakes = list(nvidia_mistakes(args.cuda, arch, Path(scratch)))
            elif arch.startswith("gfx") and args.clang:
                mistakes = list(amd_mistakes(args.clang, arch))
            else:
                print(f"skipped {arch}")
                continue
        print(f"{'WRONG  ' if mistakes else 'ok     '} {arch}", *mistakes, sep="\n    ")
        wrong += len(mistakes)
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
