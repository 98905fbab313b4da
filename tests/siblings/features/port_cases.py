"""Pairs of kernels for `port --feature`, each written as one marked text."""

# Lines that start with `+` are only the source's, and lines with `-` only the sibling's.
TWINS = {
    "a second symbol": """
        +def run(x, softcap_low, softcap_high):
        -def run(x, softcap_low):
             low = x - softcap_low
        +    high = x + softcap_high
        -    high = x
             store(low, high)
    """,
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
    "cu: a macro after the last parameter": """
        +void run(float x, float softcap MORE_PARAMS) {
        -void run(float x MORE_PARAMS) {
           load(x);
        +  clamp(x, softcap);
         }
    """,
    "cu: a name from a structured binding": """
         void run(Tile tile) {
           auto [row, column] = tile;
           load(tile);
        +  clamp(row, SOFTCAP);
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
