"""Small made-up kernels, of which a test chooses the options."""

import json

from tests.siblings.discover.kernels import body


def kernel(*options, extra=(), own=0, seed="own"):
    """A kernel that takes and tests each option. `extra` are further lines of its body."""
    parameters = "".join(f", {option}=None" for option in options)
    lines = body("scan", own, 40, seed)
    for option in options:
        lines += [f"if {option} is not None:", f"    tile = tile * {option}"]
    steps = "".join(f"    {line}\n" for line in [*lines, *extra, "return tile + queries + keys"])
    return f"def run(tile, queries, keys{parameters}):\n{steps}"


def status(tree, *options):
    result = tree.run("status", "--format", "json", *options)
    assert result.code == 0, result.err
    return json.loads(result.out)


def symbols(tree, *options):
    return [gap["symbols"] for gap in status(tree, *options)["gaps"]]
