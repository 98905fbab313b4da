"""Fuzz the preprocessor and what reads its output. A NUL byte parts the source from its header."""

from unittest.mock import patch

import msgspec

from benchmarks.fuzz.rules import InMemory
from lockstep.core.config.model import Config, Rules
from lockstep.core.config.targets import Target
from lockstep.core.facts import Facts
from lockstep.semantics.targets.units import Compilation, TranslationUnit, unit_of

CONFIG = Config(Rules(target={"gpu": Target(arch="gfx942", defines=("N=4", "V=?"))}), "fuzz")

SEEDS = [
    b"#define CAT(a, b) a##b\n#define K(n, ...) __global__ void CAT(k_, n)(int a, ##__VA_ARGS__)\n"
    b"K(one) {}\nK(two, const float* __restrict__ b[4], void (*f)(int)) {}\n",
    b"#if (N << 2) % 3 > -1u ? 'a' : 0x10 / ~0 && !defined(X) || V\n#error no\n"
    b"#elif __has_include(<x.h>)\n#elifdef __Y\n#undef N\n#else\n#endif\n",
    b'#define S(x) #x\n#define OP(t, ...) asm volatile("{ @p cvt." S(t) ";\\n}" __VA_OPT__(:) \\\n'
    b'  __VA_ARGS__)\n__device__ void f(float x) { OP(rn.e2m1x2, "=f"(x)); asm(R"(a.b;)"); }\n',
    b"constexpr int A = 8 * sizeof(float4), B = (int)A;\nenum { C = A + 1, D };\n"
    b"struct P { half x[C], *y; };\ntypedef P Q[2];\nusing R = Q;\n__shared__ R all[A];\n"
    b"template <class T, int M = 2> __global__ void k(T t) { __shared__ T s[M][B]; s, all; }\n"
    b"void host() { k<int, 3><<<1, 1>>>(0); }\n",
    b'namespace a { extern "C" { struct W { __device__ W() : x(1) {} int operator()() {} };\n'
    b"template <bool F> __device__ auto g() -> int { if constexpr (F) __builtin_amdgcn_wmma__w32();"
    b""
    b' else if (0) { asm("trap;"); } else NV_IF_TARGET(X, (W()();)); }\n'
    b"static __global__ void __launch_bounds__((N), 2) k(\n#ifdef __Z\nint z\n#endif\n"
    b") { g<true>(); /* } */ } } }\n",
    b"namespace n::m { struct C { static const int L{int(9)}; void f() {} }; using I = long; }\n"
    b"using namespace n::m;\ntypedef struct { I x[C::L]; } S;\ntemplate <int K> void h(I=0) {}\n"
    b'template <> void h<9>(int) { asm("a.b;"); }\nvoid C::h(int, int) { this->h(1, 2); }\n'
    b"__global__ void k(const n::m::I* p) { __shared__ S s; ::h<C::L>(s); }\n",
    b'#define H "k.h"\n#include H\n#include <cuda.h>\n#include "gone.h"\nG(k)\n\0'
    b'#pragma once\n#ifndef G\n#define G(n) __global__ void n() {}\n#include "k.cu"\n#endif\n',
]


def run(data: bytes) -> None:
    """Any input gives a unit that can be stored, whose places are in its files."""
    source, _, header = data.partition(b"\0")
    facts = Facts(InMemory({"k.cu": source, "k.h": header}), CONFIG)
    # Under a fuzzer's instrumentation, the real limit takes minutes to reach.
    with patch("lockstep.source.macros.MAX_STEPS", 200_000):
        unit = unit_of(facts, Compilation("k.cu", "gpu", ()))
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(unit), type=TranslationUnit) == unit
    found = (*unit.contents.kernels, *unit.contents.uses, *unit.inclusions)
    for place in (*(item.place for item in found), *(place for place, _ in unit.errors)):
        assert 1 <= place.line <= facts.text(unit.files[place.file]).count("\n") + 1
