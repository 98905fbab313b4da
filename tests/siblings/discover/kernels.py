"""Made-up kernels whose similarity a test can choose."""

import json
import random
from string import ascii_lowercase


def _steps(subject, number):
    chance = random.Random(subject)

    def name():
        return "".join(chance.choices(ascii_lowercase, k=7))

    return [f"{name()} = {name()}({name()}, {name()})" for _ in range(number)]


def body(subject, own=0, lines=60, seed="own"):
    """The lines of `subject`, of which the last `own` percent are replaced."""
    kept = lines * (100 - own) // 100
    return _steps(subject, kept) + _steps(f"{subject} {seed}", lines - kept)


def python(subject, own=0, *, name="run", lines=60, seed="own"):
    return python_of(body(subject, own, lines, seed), name)


def python_of(steps, name="run"):
    return f"def {name}(tile):\n" + "".join(f"    {step}\n" for step in steps)


def cuda(subject, own=0, *, name="run", lines=60, seed="own"):
    steps = ["int row = blockIdx.x", *body(subject, own, lines, seed)]
    inside = "".join(f"    {step};\n" for step in steps)
    return f"__global__ void {name}(float* tile) {{\n{inside}}}\n"


def copies(paths, own=0, subject="gemm"):
    """One kernel under each path. Each copy has `own` percent to itself."""
    return {
        path: (python if path.endswith(".py") else cuda)(subject, own, seed=path) for path in paths
    }


def discovery(tree, *options):
    result = tree.run("discover", "--format", "json", *options)
    assert result.code == 0, result.err
    return json.loads(result.out)


def found(tree, *options):
    return sorted(sorted(family["members"]) for family in discovery(tree, *options)["families"])
