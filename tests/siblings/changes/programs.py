"""Seeded random kernels: a tree of statements that prints as Python or C, and edits to it."""

import copy

NAMES = ["row", "col", "lane", "warp", "tile", "stage", "phase", "limit"]
CALLS = ["load", "store", "reduce", "shuffle", "commit", "release"]


def program(random):
    return [("def", f"step{n}", block(random, 2, 6)) for n in range(random.randint(1, 3))]


def block(random, depth, size):
    return [statement(random, depth) for _ in range(random.randint(2, size))]


def statement(random, depth):
    if depth and random.random() < 0.25:
        test = f"{random.choice(NAMES)} < {random.randint(2, 999)}"
        return (random.choice(["if", "while"]), test, block(random, depth - 1, 3))
    arguments = [*random.sample(NAMES, random.randint(1, 3)), str(random.randint(2, 999))]
    return ("call", random.choice(CALLS), arguments)


def edited(functions, random):
    """A copy with one to three edits."""
    functions = copy.deepcopy(functions)
    for _ in range(random.randint(1, 3)):
        body = random.choice(list(bodies(functions)))
        at = random.randrange(len(body))
        kind, _, inner = body[at]
        action = random.choice(["add", "remove", "change", "wrap", "swap"])
        if action == "add":
            body.insert(at + random.randint(0, 1), statement(random, 1))
        elif action == "remove" and len(body) > 1:
            del body[at]
        elif action == "wrap":
            body[at : at + 2] = [("if", f"limit > {random.randint(2, 999)}", body[at : at + 2])]
        elif action == "swap":
            body[at : at + 2] = reversed(body[at : at + 2])
        elif kind == "call":
            inner.insert(random.randint(0, len(inner)), f"lane + {random.randint(2, 999)}")
        else:
            body[at : at + 1] = inner
    return functions


def bodies(statements):
    for kind, _, inner in statements:
        if kind != "call":
            yield inner
            yield from bodies(inner)


def source(statements, suffix, step="    ", wrapped=False, margin=""):
    text = ""
    for kind, head, inner in statements:
        if kind == "call":
            joint = f",\n{margin}{step}" if wrapped else ", "
            text += f"{margin}{head}({joint.join(inner)}){';' * (suffix != 'py')}\n"
            continue
        body = source(inner, suffix, step, wrapped, margin + step)
        if suffix == "py":
            header = f"def {head}({', '.join(NAMES)})" if kind == "def" else f"{kind} {head}"
            text += f"{margin}{header}:\n{body}"
        else:
            header = f"void {head}(int {', int '.join(NAMES)})"
            opening = f"\n{margin}{{" if wrapped else " {"
            text += f"{margin}{header if kind == 'def' else f'{kind} ({head})'}{opening}\n"
            text += f"{body}{margin}}}\n"
    return text
