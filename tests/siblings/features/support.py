"""Pairs of tiny kernels, in which `a` is sm90's and `b` is sm100's."""

from textwrap import dedent

RULES = """
[family.attn]
members = ["attn_sm90.{suffix}", "attn_sm100.{suffix}"]
{family}

[feature.cap]
{feature}
"""
SYMBOLS = 'symbols = ["softcap*", "SOFTCAP"]'


def pair(tree, a, b, suffix="py", feature=SYMBOLS, family=""):
    rules = RULES.format(suffix=suffix, feature=dedent(feature), family=family)
    return tree.write({"lockstep.toml": rules, f"attn_sm90.{suffix}": a, f"attn_sm100.{suffix}": b})


def sides(marked):
    """Lines that start with `+` are only in the first text, and those with `-` in the second."""
    lines = dedent(marked).strip("\n").splitlines()
    return ["".join(f"{line[1:]}\n" for line in lines if line[:1] != other) for other in "-+"]


def suffix_of(case):
    return case.partition(":")[0] if ":" in case else "py"


def anchors(finding):
    return [(site["symbol"], site["label"]) for site in finding["sites"]]


PYTHON = """
from tiles import load, store

def attend(q, k, scale, softcap):
    scores = load(q) @ load(k)
    scores = scores * scale
    if softcap > 0:
        scores = tanh(scores / softcap) * softcap
    store(scores)

def launch(q, k, softcap):
    attend(q, k, 0.5, softcap=softcap)
"""
PYTHON_WITHOUT = """
from tiles import load, store

def attend(q, k, scale):
    scores = load(q) @ load(k)
    scores = scores * scale
    store(scores)

def launch(q, k):
    attend(q, k, 0.5)
"""
CUDA = """
__device__ float score(float x, float scale, float softcap);

__device__ float score(float x, float scale, float softcap) {
  x *= scale;
  if (softcap > 0) {
    x = tanhf(x / softcap) * softcap;
  }
  return x;
}

__global__ void attend(float* out, float softcap, int n) {
  out[threadIdx.x] = score(out[n], 0.5f, softcap);
}
"""
CUDA_WITHOUT = """
__device__ float score(float x, float scale);

__device__ float score(float x, float scale) {
  x *= scale;
  return x;
}

__global__ void attend(float* out, int n) {
  out[threadIdx.x] = score(out[n], 0.5f);
}
"""
RUST = """
fn score(x: f32, scale: f32, softcap: f32) -> f32 {
    let mut y = x * scale;
    if softcap > 0.0 {
        y = (y / softcap).tanh() * softcap;
    }
    y
}

pub fn attend(out: &mut [f32], softcap: f32) {
    out[0] = score(out[1], 0.5, softcap);
}
"""
RUST_WITHOUT = """
fn score(x: f32, scale: f32) -> f32 {
    let mut y = x * scale;
    y
}

pub fn attend(out: &mut [f32]) {
    out[0] = score(out[1], 0.5);
}
"""
LANGUAGES = [("py", PYTHON, PYTHON_WITHOUT), ("cu", CUDA, CUDA_WITHOUT), ("rs", RUST, RUST_WITHOUT)]

CALLS = """
    calls = { to = ["decode_*"], pass = [["group", "CFG.GROUP"], "length"] }
"""
THREADED = """
def load(tile, group, length):
    row = decode_split(tile, group, length)
    fetch(row)

def kernel(tile, group, length):
    load(tile=tile, group=group, length=length)
"""
UNTHREADED = """
def load(tile):
    row = decode_plain(tile)
    fetch(row)

def kernel(tile, group, length):
    load(tile=tile)
"""
