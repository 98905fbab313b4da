"""Generated gates, written in each language, against trying every value."""

import random
from itertools import product

import pytest

from lockstep.semantics.gates.analyses.reach import reach
from lockstep.semantics.gates.build import build_of
from lockstep.semantics.gates.files import host_files
from lockstep.semantics.gates.program import Program
from tests.semantics.gates.hosts import host

SEEDS = range(12)
PROGRAMS_PER_SEED = 12
SYNTAX = {
    "rs": {"and": "&&", "or": "||", "not": "!", "red": "cfg!(red_gpu)", "green": "cfg!(green_gpu)"},
    "py": {"and": "and", "or": "or", "not": "not ", "red": "red_gpu", "green": "green_gpu"},
    "cu": {"and": "&&", "or": "||", "not": "!", "red": "RED_GPU", "green": "green_gpu"},
}
HEADS = {
    "rs": "pub fn f{}(on: bool, n: i32) {{ let mut go = false; let hidden = probe();",
    "py": "def f{}(on, n):\n go = False\n hidden = probe()",
    "cu": "void f{}(bool on, int n) {{ bool go = false; const bool hidden = probe();",
}


def condition(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        if rng.random() < 0.4:
            return ("n", rng.choice(["<", "<=", "==", "!=", ">", ">="]), rng.randrange(1, 5))
        return (rng.choice(["on", "go", "go", "red", "green", "hidden"]),)
    if rng.random() < 0.2:
        return ("not", condition(rng, depth - 1))
    return (rng.choice(["and", "or"]), condition(rng, depth - 1), condition(rng, depth - 1))


def statement(rng, depth):
    kind = rng.choice(["set", "set", "return", "if"] if depth else ["set", "return"])
    if kind == "if":
        return (kind, condition(rng, 1), statement(rng, depth - 1), statement(rng, depth - 1))
    return (kind, condition(rng, 2))


def spell(node, suffix):
    words = SYNTAX[suffix]
    match node:
        case ("n", relation, number):
            return f"(n {relation} {number})"
        case ("not", inner):
            return f"({words['not']}{spell(inner, suffix)})"
        case (operator, left, right):
            return f"({spell(left, suffix)} {words[operator]} {spell(right, suffix)})"
    return words.get(node[0], node[0])


def write(step, suffix, pad=" "):
    kind, test = step[0], spell(step[1], suffix)
    if kind == "set":
        return f"{pad}go = {test};"
    if kind == "if":
        then, otherwise = (write(part, suffix, pad + " ") for part in step[2:])
        if suffix == "py":
            return f"{pad}if {test}:\n{then}\n{pad}else:\n{otherwise}"
        return f"if ({test}) {{ {then} }} else {{ {otherwise} }}"
    action = "return;" if kind == "return" else 'launch("dot_narrow", n);'
    return f"{pad}if {test}: {action}" if suffix == "py" else f"if ({test}) {{ {action} }}"


def launches(steps, values):
    """By running it."""
    for kind, test, *branches in steps:
        holds = eval(spell(test, "py"), {}, values)
        if kind == "set":
            values["go"] = holds
        elif kind == "if":
            if launches([branches[not holds]], values) is False:
                return False
        elif holds:
            return kind == "launch"
    return None


def possible_verdicts(steps):
    def run(hidden, on, n):
        known = {"red_gpu": True, "green_gpu": False, "go": False}
        return bool(launches(steps, known | {"hidden": hidden, "on": on, "n": n}))

    free = list(product([False, True], range(-1, 7)))
    if any(run(False, *values) and run(True, *values) for values in free):
        return {"yes"}
    reached = [any(run(hidden, *values) for values in free) for hidden in (False, True)]
    # Reachable either way, but by different free values: both answers are true.
    return {"yes", "unknown"} if all(reached) else {"unknown"} if any(reached) else {"no"}


@pytest.mark.parametrize("suffix", SYNTAX)
@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts_agree_with_brute_force(tree, seed, suffix):
    rng, programs, lines = random.Random(seed), [], []
    for index in range(PROGRAMS_PER_SEED):
        steps = [
            *(statement(rng, 2) for _ in range(rng.randrange(4))),
            ("launch", condition(rng, 2)),
        ]
        programs.append(steps)
        lines += [HEADS[suffix].format(index), *(write(step, suffix) for step in steps)]
        lines.append("" if suffix == "py" else "}")
    facts = host(tree, suffix, "wide(gpu);", files={f"src/all.{suffix}": "\n".join(lines)}).facts()
    reached = reach(Program(host_files(facts), build_of(facts, "red")), "dot_narrow")
    found = {call.site.symbol: "unknown" if call.opaque else "yes" for call in reached}
    for index, steps in enumerate(programs):
        assert found.get(f"f{index}", "no") in possible_verdicts(steps), steps
