import itertools
from random import Random

import pytest

from lockstep.siblings.align.alignment import Alignment
from lockstep.siblings.align.sequences import best_pairs, equal_pairs
from lockstep.source.families.sets import Member, make_set
from lockstep.source.families.units import Excerpt, Unit
from lockstep.source.reader import parse_document


def align(ours, theirs, suffix="py"):
    paths = {target: f"{target}.{suffix}" for target in ("sm100", "sm107")}
    members = make_set("f", "f", paths).members
    texts = zip(members, (ours, theirs), strict=True)
    return Alignment(*(Unit(member, parse_document(text, member.path)) for member, text in texts))


def differing(alignment):
    return [s.line for s in alignment.a.statements if not alignment.is_shared(s)]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("class Sm100Kernel: cap = SM100_CAP", "class Sm107Kernel: cap = SM107_CAP"),
        ("name = 'Blackwell'", "name = 'Rubin'"),
        ("def f(a):\n x = a + 1\n g(x)\n h(x)", "def f(a):\n y = a + 1\n g(y)\n h(y)"),
        ("def f(a):\n mask = a > 1\n g(mask=mask)", "def f(a):\n ok = a > 1\n g(mask=ok)"),
        ("def f(): a()\ndef g(): b()", "def g(): b()\ndef f(): a()"),
    ],
)
def test_invisible_differences(ours, theirs):
    assert differing(align(ours, theirs)) == []


@pytest.mark.parametrize(
    ("ours", "theirs", "lines"),
    [
        ("cap = 100", "cap = 107", [1]),
        ("def f(a, b):\n g(a)\n h(b)", "def f(a, b):\n g(b)\n h(b)", [2]),
        ("def f():\n load(x)", "def f():\n store(x)", [2]),
    ],
)
def test_real_differences(ours, theirs, lines):
    assert differing(align(ours, theirs)) == lines


def test_functions_pair_by_content_when_their_names_differ():
    body = "(a, b):\n  c = load(a, b)\n  store(c, a)\n  return c + b\n"
    alignment = align(f"def plain{body}def own(): pass", f"def other(): go()\ndef ragged{body}")
    assert {f.name: g.name for f, g in alignment.functions.items()} == {"plain": "ragged"}


def test_a_block_inserted_among_similar_blocks_stays_whole():
    def block(number):
        return f"if (n == {number}) {{\n  first({number});\n  last();\n}}\n"

    alignment = align(block(1) + block(2) + block(3), block(1) + block(3), "cu")
    assert differing(alignment) == [5, 6, 7, 8]


@pytest.mark.parametrize("seed", range(20))
def test_pairs_keep_the_order_and_are_a_longest_match(seed):
    random = Random(seed)
    a, b = (random.choices("abc", k=random.randint(0, 25)) for _ in range(2))
    pairs = equal_pairs(a, b)
    assert all(a[i] == b[j] for i, j in pairs)
    assert all(i < k and j < m for (i, j), (k, m) in itertools.pairwise(pairs))
    assert len(pairs) == len(best_pairs(range(len(a)), range(len(b)), lambda i, j: a[i] == b[j]))


def test_a_function_outside_an_excerpt_has_no_partners():
    document = parse_document("def f():\n    a()\n\ndef g():\n    b()\n", "k.py")
    excerpt = Excerpt(Member("k.py", "k"), document, document.functions[0], range(2))
    assert Alignment(excerpt, excerpt).partner(document.statements[3]) is None
