"""Small host programs around one kernel, `dot_narrow`, which the target `red` restricts."""

from textwrap import dedent, indent

DENY = 'deny = { dot_narrow = "loses the context" }'
OPT_IN = 'opt-in = { dot_narrow = "NARROW" }'
RULES = """
[host]
sources = ["src/**"]

[target.green]
arch = "sm_90"
sources = ["kernels/*.cu"]
cfg = ["green_gpu"]

[target.red]
arch = "gfx1151"
sources = ["kernels/*.cu"]
cfg = ["red_gpu", 'feature = "red"']
defines = ["RED_GPU", "WAVE=32"]
"""
WRAPPERS = {
    "rs": {"src/ops.rs": 'pub fn narrow(gpu: &Gpu) { gpu.launch("dot_narrow", 8); }\n'},
    "py": {"src/ops.py": 'def narrow(gpu):\n    gpu.launch("dot_narrow", 8)\n'},
    "cu": {"src/ops.cu": "void narrow(Gpu& gpu) { dot_narrow<float><<<1, 8>>>(gpu.out); }\n"},
}
_FRAMES = {
    "rs": "use crate::ops::narrow;\n{}\npub fn score(gpu: &Gpu, n: usize, on: bool) {{\n{}\n}}\n",
    "py": "import os\nfrom ops import narrow\n{}\ndef score(gpu, n, on):\n{}\n",
    "cu": "{}\nvoid score(Gpu& gpu, int n, bool on) {{\n{}\n}}\n",
}


def host(tree, suffix, code, restriction=DENY, files=None):
    """`code` is the body of `score`, after any other definitions and a line `---`."""
    before, _, body = dedent(code).rpartition("---\n")
    text = _FRAMES[suffix].format(before, indent(body, "    "))
    tree.write({"lockstep.toml": RULES + restriction, f"src/score.{suffix}": text})
    tree.write({"kernels/dot.cu": "__global__ void dot_narrow(float* out) {}\n"})
    return tree.write(WRAPPERS[suffix] | (files or {}))


def verdict(tree):
    found = {(f["rule"], f["sites"][0]["symbol"]) for f in tree.loud()}
    verdicts = {("ungated-kernel", "score"): "yes", ("unknown-value", "score"): "unknown"}
    return "+".join(sorted(verdicts.get(finding, str(finding)) for finding in found)) or "no"
