"""The ways in which a maintainer edits a program. Each returns whether it found a place."""

import copy
import re
from itertools import pairwise

from benchmarks.ports.programs import PARAMETERS, Author, Block, is_valid, nodes


def edited(author: Author, body: Block) -> tuple[str, Block]:
    """The kind of edit, and the valid program that it gives."""
    was_doubled = _doubles(body)
    while True:
        edit, changed = author.random.choice(EDITS), copy.deepcopy(body)
        if (
            edit(author, changed)
            and is_valid(changed, list(PARAMETERS))
            and _doubles(changed) <= was_doubled
        ):
            return edit.__name__.replace("_", " "), changed


def add_statement(author: Author, body: Block) -> bool:
    block, at, names, _ = author.place(body)
    block.insert(at, author.simple(names))
    return True


def add_barrier(author: Author, body: Block) -> bool:
    block, at, _, _ = author.place(body)
    block.insert(at, author.node("do", "__syncthreads()"))
    return True


def add_guarded(author: Author, body: Block) -> bool:
    block, at, names, in_loop = author.place(body)
    guarded = author.node("if", "", tests=[author.test(names)], blocks=[[author.simple(names)]])
    block.insert(at, author.random.choice((guarded, author.exit(names, in_loop=in_loop))))
    return True


def add_local(author: Author, body: Block) -> bool:
    """Its name is the one that the sibling gives to a local of its own."""
    block, at, names, _ = author.place(body)
    if any(node.name == "t0" for node in nodes(body)):
        return False
    block.insert(at, author.node("let", author.value(names), "t0"))
    block.insert(author.random.randint(at + 1, len(block)), author.node("do", "emit(31, t0)"))
    return True


def remove(author: Author, body: Block) -> bool:
    if found := author.pick(body):
        del found[0][found[1]]
    return bool(found)


def replace(author: Author, body: Block) -> bool:
    if found := author.pick(body, "do", "set"):
        block, at, names = found
        block[at : at + 1] = [author.simple(names) for _ in range(author.random.randint(1, 2))]
    return bool(found)


def change_value(author: Author, body: Block) -> bool:
    if found := author.pick(body, "set", "let"):
        node, name = found[0][found[1]], author.random.choice(found[2])
        text = node.text
        forms = (f"{text} + {name}", f"mix({text}, 3)", f"({text}) * 2", text.replace("+", "*", 1))
        node.text = author.random.choice(forms)
    return bool(found)


def change_test(author: Author, body: Block) -> bool:
    if found := author.pick(body, "if"):
        tests, other = found[0][found[1]].tests, author.test(found[2])
        tests[-1] = author.random.choice((other, f"{tests[-1]} && {other}"))
    return bool(found)


def wrap(author: Author, body: Block) -> bool:
    if not (found := author.pick(body)):
        return False
    block, at, names = found
    end = author.random.choice([i + 1 for i in range(at, len(block)) if not block[i].only][:3])
    inner, other, roll = block[at:end], [author.simple(names)], author.random.random()
    blocks = author.random.choice(([inner], [inner], [inner, other], [other, inner]))
    if roll < 0.3 and (macro := author.macro()):
        block[at:end] = [author.node("ifdef", macro, blocks=blocks)]
    elif roll > 0.85:
        block[at:end] = [author.node("for", "2", author.fresh("i"), blocks=[inner])]
    else:
        block[at:end] = [author.node("if", "", tests=[author.test(names)], blocks=blocks)]
    return True


def declare_on_two_branches(author: Author, body: Block) -> bool:
    found, macro = author.pick(body, "let"), author.macro()
    if found and macro:
        block, at, names = found
        other = author.node("let", author.value(names), block[at].name)
        block[at] = author.node("ifdef", macro, other.name, blocks=[[other], [block[at]]])
    return bool(found and macro)


def unwrap(author: Author, body: Block) -> bool:
    if found := author.pick(body, "if", "for", "ifdef"):
        block, at, _ = found
        block[at : at + 1] = author.random.choice(block[at].blocks)
    return bool(found)


def add_branch(author: Author, body: Block) -> bool:
    if not (found := author.pick(body, "if")):
        return False
    node, names = found[0][found[1]], found[2]
    at = len(node.tests)
    if len(node.blocks) > at or author.random.random() < 0.3:
        at = author.random.randint(0, at)
        node.tests.insert(at, author.test(names))
    node.blocks.insert(at, [author.simple(names)])
    return True


def remove_branch(author: Author, body: Block) -> bool:
    found = author.pick(body, "if")
    if not found or len((node := found[0][found[1]]).blocks) < 2:
        return False
    del node.blocks[-1], node.tests[len(node.blocks) :]
    return True


def move(author: Author, body: Block) -> bool:
    if found := author.pick(body):
        node = found[0].pop(found[1])
        block, at, _, _ = author.place(body)
        block.insert(at, node)
    return bool(found)


def move_step_into_loop(author: Author, body: Block) -> bool:
    if (found := author.pick(body, "for")) and author.macro():
        found[0][found[1]].steps_in_body = True
        return True
    return False


def inline_local(author: Author, body: Block) -> bool:
    if found := author.pick(body, "let"):
        local = found[0].pop(found[1])
        _substitute(body, local.name, f"({local.text})", sparing="sibling")
    return bool(found)


def rename_and_change(author: Author, body: Block) -> bool:
    if found := author.pick(body, "let"):
        local, name = found[0][found[1]], author.fresh("t")
        old, local.text = local.name, f"{local.text} + 1"
        _substitute(body, old, name, sparing=None)
        for node in (node for node in nodes(body) if node.name == old):
            node.name = name
    return bool(found)


def two_edits(author: Author, body: Block) -> bool:
    return all(author.random.choice(EDITS[:-1])(author, body) for _ in range(2))


def _doubles(body: Block) -> bool:
    """Of two equal `if`s in a row, no text tells which is new, so no one port is the right one."""
    for block in (body, *(inner for node in nodes(body) for inner in node.blocks)):
        shared = [node for node in block if not node.only]
        for pair in pairwise(shared):
            first, second = ([(n.text, n.name, n.tests) for n in nodes([each])] for each in pair)
            if pair[0].tests and first == second:
                return True
    return False


def _substitute(body: Block, name: str, text: str, sparing: str | None) -> None:
    for node in (node for node in nodes(body) if node.only != sparing):
        node.text, *node.tests = (re.sub(rf"\b{name}\b", text, t) for t in (node.text, *node.tests))


EDITS = (
    *(add_statement, add_barrier, add_guarded, add_local, remove, replace, change_value),
    *(change_test, wrap, declare_on_two_branches, unwrap, add_branch, remove_branch, move),
    *(move_step_into_loop, inline_local, rename_and_change, two_edits),
)
