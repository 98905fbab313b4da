"""Targets and sources take over each other's work. No answer may depend on that."""

import pytest

from lockstep.semantics.targets.units import built_units, unit_of
from tests.semantics.targets.project import WGMMA

ARCHS = ("sm_75", "sm_80", "sm_90a")
RULES = "".join(f'[target.{arch}]\narch = "{arch}"\nsources = ["*.cu"]\n' for arch in ARCHS)
BY_CHIP = "\n#if __CUDA_ARCH__ >= 800{}\n{}\n#else\n{}\n#endif\n".format
HOST = "template <int M> void run() { k<M><<<1, 1, M * W>>>(); }\nvoid f() { run<8>(); run<2>(); }"


def source(outside="constexpr int W = 4;", helper="", body="__shared__ int a[N * W]; a[0];"):
    kernel = f"template <int N> __global__ void k() {{ {body} help(); }}"
    return f"{outside}\n__device__ void help() {{ {helper} }}\n{kernel}\n{HOST}\n"


def alone(tree, job):
    """With no other target before it, and no other source."""
    return unit_of(tree.facts(), job)


@pytest.mark.parametrize(
    "text",
    [
        source(outside=BY_CHIP("", "constexpr int W = 4;", "constexpr int W = 2;")),
        source(outside=BY_CHIP(" || __X__", "constexpr int W = 4;", "")),
        source(outside="constexpr int W = __CUDA_ARCH__;"),
        source("constexpr __device__ int w() {" + BY_CHIP("", "return 1;", "return 2;") + "}"
               "constexpr int W = w();"),
        source(helper=BY_CHIP("", "__shared__ int b[9]; b[0];", "")),
        source(body=BY_CHIP("", "__shared__ int a[N]; a[0];", "__shared__ char a[N]; a[0];")),
        source(helper=WGMMA, body=BY_CHIP("", "if constexpr (N > 99)", "if constexpr (N > 4)")),
    ],
)  # fmt: skip
def test_each_target_gets_its_own_answer(tree, text):
    units = built_units(tree.write({"lockstep.toml": RULES, "k.cu": text}).facts())
    assert len({unit.contents for unit in units.values()}) > 1
    assert units == {job: alone(tree, job) for job in units}


@pytest.mark.parametrize(
    "header", ["namespace n { void f() {}", "void f() {} __global__ void g() {"]
)
def test_sources_that_start_alike_keep_their_own_ends(tree, header):
    ends = {"a.cu": "}\n__global__ void a() {}", "b.cu": f"{WGMMA} __global__ void b() {{}} }}"}
    files = {path: f'#include "h.h"\n{end}\n' for path, end in ends.items()}
    units = built_units(tree.write({"lockstep.toml": RULES, "h.h": header, **files}).facts())
    assert len({unit.contents for unit in units.values()}) > 1
    assert units == {job: alone(tree, job) for job in units}


SIZED = (
    "template <int N> struct S { static constexpr int n = 4; };\n"
    "constexpr int size(int n) { return n; }\n"
    "template <int N> __global__ void k() {\n"
    "__shared__ int a[N], b[S<N>::n], c[size(2)]; a, b, c; }\n"
    "template <int M> void run() { k<M>; }\n"
)
FIRST = '#pragma once\n#include "h.h"\n'


@pytest.mark.parametrize(
    "files",
    [
        {"a.cu": "G(run<1>);", "b.cu": "G(run<2>);"},
        {"a.cu": "G(run<1>);", "b.cu": "template <> struct S<1> {}; G(run<1>);"},
        {"a.cu": "int size(long n) { return 0; } G(run<1>);", "b.cu": "G(run<1>);"},
        {"a.cu": "#undef ON\n#define OFF\n", "b.cu": "#if ON && !OFF\n#error own\n#endif\n"},
        {"a.cu": '#include "h.h"\n', "b.cu": '#include "h.h"\n#include "a.h"\n#include "b.h"\n'},
        {"h.h": f'#pragma once\n#include "b.h"\n{SIZED}', "b.h": f"{FIRST}#error own\n"},
    ],
)
def test_a_first_header_is_taken_over_only_as_far_as_it_holds(tree, files):
    files = {"h.h": f"#pragma once\n#define ON 1\n{SIZED}", "a.h": FIRST, "b.h": FIRST} | files
    for stem in "ab":
        files[f"{stem}.cu"] = f'#include "{stem}.h"\n{files.get(f"{stem}.cu", "")}\n'
    units = built_units(tree.write({"lockstep.toml": RULES, **files}).facts())
    assert units == {job: alone(tree, job) for job in units}


def test_an_edit_to_a_first_header_reaches_every_source(tree):
    source = '#include "h.h"\n__global__ void k() { WORK }\n'
    files = {"a.cu": source, "b.cu": source, "h.h": '#include "work.h"\n', "work.h": "#define WORK"}
    assert tree.write({"lockstep.toml": RULES, **files}).loud() == []
    found = tree.write({"work.h": f"#define WORK {WGMMA}"}).loud()
    assert {site["path"] for finding in found for site in finding["sites"]} == {"a.cu", "b.cu"}
