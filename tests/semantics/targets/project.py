"""Small projects with targets."""

from textwrap import dedent

from lockstep.semantics.targets.units import built_units

FILL = "__global__ void fill(float* out) { *out = 1; }\n"
CLEAR = "__global__ void clear(float* out) { *out = 0; }\n"
WGMMA = 'asm volatile("wgmma.fence.sync.aligned;");'

TWO_TARGETS = """
[target.new]
arch = "sm_90a"
sources = ["new/*.cu"]

[target.old]
arch = "sm_80"
sources = ["old/*.cu"]
"""

LAYERED = """
[target.gpu]
arch = "sm_90a"
sources = ["common/*.cu"]
layers = ["models/{model}/*.cu"]
manifest = { file = "build.toml", flags = "nvcc.flags", modules = "modules", exempt = "exempt" }
"""


def single(tree, source, arch="sm_80", keys="", **headers):
    """One target that builds `k.cu`. Keywords name headers, less their `.h`."""
    rules = f'[target.gpu]\narch = "{arch}"\nsources = ["*.cu"]\n{dedent(keys)}'
    named = {f"{name}.h": text for name, text in headers.items()}
    return tree.write({"lockstep.toml": rules, "k.cu": source, **named})


def linked(tree, source=FILL):
    tree.write({"lockstep.toml": TWO_TARGETS, "new/k.cu": source})
    return tree.link("old/k.cu", "../new/k.cu")


def unit_of(tree):
    (unit,) = built_units(tree.facts()).values()
    assert unit.problem is None
    return unit


def summary(findings):
    """`(severity, rule, "path::symbol", ...)` for each."""
    return [
        (
            finding["severity"],
            finding["rule"],
            *("::".join(filter(None, (s["path"], s["symbol"]))) for s in finding["sites"]),
        )
        for finding in findings
    ]


def in_kernel(body, before=""):
    return f"{before}\n__global__ void k(int n) {{\n{body}\n}}\n"


def severities(tree):
    return [
        finding["severity"]
        for finding in tree.findings()
        if finding["rule"] == "unsupported-on-target"
    ]
