from textwrap import dedent

import pytest

from tests.features.support import CALLS, LANGUAGES, THREADED, UNTHREADED, pair


def ported(tree, suffix="py"):
    result = tree.run("port", "--feature", "cap", "--write")
    assert result.code in (0, 1), result.err
    return tree.read(f"attn_sm100.{suffix}"), result


def text(source):
    return dedent(source).lstrip("\n")


@pytest.mark.parametrize(("suffix", "ahead", "behind"), LANGUAGES)
def test_the_sibling_catches_up_and_a_second_run_changes_nothing(tree, suffix, ahead, behind):
    pair(tree, ahead, behind, suffix)
    assert ported(tree, suffix)[0] == text(ahead)
    assert tree.findings() == []
    assert ported(tree, suffix)[0] == text(ahead)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(tree, codec):
    suffix, *sources = LANGUAGES[0]
    ahead, behind = (text(source).replace("\n", "\r\n").encode(codec) for source in sources)
    pair(tree, ahead, behind, suffix).run("port", "--feature", "cap", "--write")
    assert (tree.root / "attn_sm100.py").read_bytes() == ahead


def test_calls_are_threaded_and_the_callee_is_kept(tree):
    pair(tree, THREADED, UNTHREADED, feature=CALLS)
    assert ported(tree)[0] == text(THREADED).replace("decode_split", "decode_plain")


# Lines that start with `+` are only the source's, and lines with `-` only the sibling's.
TWINS = {
    "a new branch": """
         def run(x, mode):
             if mode == 0:
                 a(x)
        +    elif mode == SOFTCAP:
        +        b(x)
             else:
                 c(x)
    """,
    "a new first branch": """
         def run(x, mode):
        +    if mode == SOFTCAP:
        +        b(x)
        +    elif mode == 0:
        -    if mode == 0:
                 a(x)
             done(x)
    """,
    "a guard around shared code": """
         def run(x):
             start(x)
        +    if SOFTCAP:
        +        capped(x)
        +    else:
        +        plain(x, 1, 2)
        -    plain(x, 1, 2)
             done(x)
    """,
    "an expression": """
         def run(x, scale):
        +    y = min(x * scale, SOFTCAP)
        -    y = x * scale
             return y
    """,
    "a value": """
         def run(x):
        +    store(x, limit=SOFTCAP)
        -    store(x, limit=0)
    """,
    "the first statement, under a docstring": """
         def run(x):
             '''Run.'''
        +    # Keep it small.
        +    x = clamp(x, SOFTCAP)
             store(x)
    """,
    "a local and its readers": """
         def run(x):
             load(x)
        +    inverse = 1 / SOFTCAP
        +    x = x * inverse
             store(x)
    """,
    "a helper, a constant and an import": """
         import os
        +from maths import tanh
        +EPSILON = 1e-6
        +
        +def squash(x):
        +    return tanh(x + EPSILON)

         def run(x):
             load(x)
        +    x = squash(x / SOFTCAP)
             store(x)
    """,
    "one item to a line": """
         def run(
             x,
        +    softcap,  # zero is off
             y=1,
         ):
             store(
                 x,
                 y,
        +        softcap,
             )
    """,
    "an empty list": """
        +def run(softcap):
        +    store(softcap)
        -def run():
        -    store()
    """,
    "cu: a directive and its header": """
         #include <cuda.h>
        +#include "squash.cuh"
         void run(float x) {
           load(x);
        +#ifdef SOFTCAP
        +  x = squash_value(x);
        +#endif
           store(x);
         }
    """,
    "cu: a directive around shared code": """
         void run(float x) {
           load(x);
        +#if SOFTCAP
        +  capped(x);
        +#else
           plain(x, 1, 2);
        +#endif
           store(x);
         }
    """,
    "cu: a branch": """
         void run(int mode) {
           if (mode == 0) {
             a();
        +  } else if (mode == SOFTCAP) {
        +    b();
           } else {
             c();
           }
         }
    """,
    "cu: a ternary": """
         void run(float x, float y) {
        +  out[threadIdx.x] = SOFTCAP ? x + y : 0;
        -  out[threadIdx.x] = x + y;
         }
    """,
    "cu: a template parameter": """
        +template <int N, bool SOFTCAP>
        -template <int N>
         void run(float x) {
           load(x);
        +  if constexpr (SOFTCAP) x = tanhf(x);
           store(x);
         }
    """,
    "cu: a case": """
         void run(int mode) {
           switch (mode) {
             case PLAIN:
               a();
               break;
        +    case SOFTCAP:
        +      b();
        +      break;
             default:
               c();
           }
         }
    """,
    "cu: a field": """
         struct Params {
           float scale;
        +  float softcap;
         };
         void run(Params p, float x) {
           load(x);
        +  x /= p.softcap;
         }
    """,
    "rs: an arm": """
         fn run(mode: Mode) {
             match mode {
                 Mode::Plain => a(),
        +        Mode::SOFTCAP => b(),
                 _ => c(),
             }
         }
    """,
}


def sides(marked):
    lines = text(marked).splitlines()
    return ["".join(f"{line[1:]}\n" for line in lines if line[:1] != other) for other in "-+"]


@pytest.mark.parametrize("name", TWINS)
def test_twins_end_up_equal(tree, name):
    suffix = name.partition(":")[0] if ":" in name else "py"
    ahead, behind = sides(TWINS[name])
    after, result = ported(pair(tree, ahead, behind, suffix), suffix)
    assert after == ahead, result.err + result.out


def test_the_siblings_names_layout_and_other_features_are_kept(tree):
    ahead = """
        def run(q, softcap):
            scores = load_sm90(q)
            scores = scale(scores)
            scores = mask(scores, PAGED)
            scores = cap_sm90(scores, softcap)
            store(scores, 64, softcap=softcap, paged=PAGED)
    """
    behind = """
        def run(q):
          acc = load_sm100(q)
          acc = scale(acc)
          acc = mask(acc)
          store(acc, 128)
    """
    assert ported(pair(tree, ahead, behind))[0] == text(
        """
        def run(q, softcap):
          acc = load_sm100(q)
          acc = scale(acc)
          acc = mask(acc)
          acc = cap_sm100(acc, softcap)
          store(acc, 128, softcap=softcap)
        """
    )


OBSTACLES = {
    "does not define": """
         def run(x):
        +    page = table[x]
        +    fetch(page)
             load(x)
        +    clamp(page, SOFTCAP)
    """,
    "other arguments": """
         def run(x):
        +    store(x, 1, 2, SOFTCAP)
        -    store(x, 1, 2, a, b)
    """,
    "would need softcap too": """
        +def run(x, softcap):
        +    store(x, softcap)
        -def run(x):
        -    store(x)
        -def warm_up():
        -    run(0)
    """,
    "order matters": """
         def run(x):
             load(x)
        +    x = clamp(x, SOFTCAP)
        -    for i in range(4):
        -        shuffle(x)
             store(x)
    """,
    "which differs there": """
         def run(x):
             load(x)
        +    if SOFTCAP:
        +        capped(x)
        +    else:
        +        plain(x, 1, 2)
        -    plain(x, 1, 3)
    """,
    "written differently": """
         def run(x, rows):
        +    first = rows[SOFTCAP] + x
        -    first = x if empty(rows) else rows[0] + x
    """,
    "refuses": """
         def run(x):
        +    clamp(x, SOFTCAP)
        -    assert not SOFTCAP
             store(x)
    """,
}


@pytest.mark.parametrize("why", OBSTACLES)
def test_what_is_unsure_is_left_whole_and_the_finding_stays(tree, why):
    ahead, behind = sides(OBSTACLES[why])
    after, result = ported(pair(tree, ahead, behind))
    assert after == behind
    assert why in result.out + result.err
    assert tree.loud()


def test_an_unknown_feature(tree):
    result = pair(tree, THREADED, UNTHREADED, feature=CALLS).run("port", "--feature", "cop")
    assert result.code == 2
    assert "did you mean `cap`" in result.err
