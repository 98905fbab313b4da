"""nvcc takes each silent case for sm_80, and rejects each of the others."""

import pytest

from tests.semantics.targets.project import severities, single

HEAD = """
__device__ inline int wait() { asm volatile("griddepcontrol.wait;"); return 1; }
constexpr bool kNew = false;
"""


def found(tree, body):
    kernel = f"template <int N> __global__ void k(int* p) {{ {body} }}\n"
    source = HEAD + kernel + "void run(int* p) { k<0><<<1, 1>>>(p); }"
    return [severity for severity in severities(single(tree, source)) if severity != "note"]


DROPPED = [
    "return; wait();",
    "if constexpr (!N) return; wait();",
    "if (!kNew) { *p = 1; return; } wait();",
    "*p = kNew ? wait() : 0;",
    "*p = !kNew ? 0 : wait();",
    "if (N && wait()) *p = 1;",
    "*p = !N || wait();",
    "switch (N) { case 0: { *p = 1; break; } case 1: wait(); }",
    "switch (N) { case 0: break; default: wait(); }",
    "auto later = [&](int) { wait(); };",
]
KEPT = [
    "__trap(); wait();",
    "if (*p) return; wait();",
    "if (*p > N) return; wait();",
    "if constexpr (N) return; wait();",
    "if (!kNew) { if (*p) return; } wait();",
    "if (!kNew) { if (*p) { return; } } wait();",
    "if (*p) if (!kNew) return; wait();",
    "if (*p) { if (!kNew) return; } wait();",
    "if (*p) goto on; return; on: wait();",
    "switch (*p) { case 0: *p = 1; return; case 1: wait(); }",
    "*p = kNew ? 0 : wait();",
    "*p = *p == N ? wait() : 0;",
    "*p = (N && *p) || wait();",
    "*p = N && *p || wait();",
    "switch (N) { case 0: *p = 1; case 1: wait(); }",
    "switch (N) { case 1: break; default: wait(); }",
    "auto later = [&] { wait(); }; later();",
    "auto now = [&] { return wait(); }();",
    "auto one = [&] { *p = 1; return 1; }; one(); wait();",
    "float4* to = 0; float4 v; return; atomicAdd(to, v);",
]


@pytest.mark.parametrize("body", DROPPED)
def test_code_that_the_optimizer_drops_is_silent(tree, body):
    assert found(tree, body) == []


@pytest.mark.parametrize("body", KEPT)
def test_code_that_can_run_is_an_error(tree, body):
    assert set(found(tree, body)) == {"error"}
