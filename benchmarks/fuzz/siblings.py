"""The lexers and splitters, and the alignment, verdict and port that stand on them.

An input is a byte that picks the language, then a member before and after a change, and its
sibling, with form feeds between.
"""

from lockstep.core.text import decode
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Revision
from lockstep.siblings.changes.findings import findings_of, missing_in
from lockstep.siblings.changes.measure import Setting
from lockstep.siblings.changes.pairs import Judged
from lockstep.siblings.changes.verdict import unported_groups
from lockstep.siblings.port.apply import apply_ports
from lockstep.siblings.port.change import portable_among, ports_of
from lockstep.source.calls import calls, parameters
from lockstep.source.families.sets import make_set
from lockstep.source.families.units import Unit
from lockstep.source.reader import parse_document

_TEXTS = (
    "class K:\n  @jit\n  def f(self, a, b=1):\n    '''Doc.'''\n    if a: g(a, k=b,)  # c\n"
    "    else:\n      x = (a +\n 1.)\n    return f'{x}'\n",
    '#include "a.h"\n#define M(x) \\\n  g(x); \\\n  h(x);\ntemplate <int N> void f(int a) {\n'
    '#if A\n  if (a < N) g(a, 1); /* c */\n#else\n  asm("x" "y");\n#endif\n}\n',
    'use a::{b, c};\n#[inline]\nfn f(a: u32) -> u32 {\n  let x = g(a, r#"s"#);\n'
    "  match x { 1 => h(a), _ => { 'c' } }\n}\n",
)
SEEDS = [
    bytes([language]) + "\f".join((text, text.replace(old, new), text)).encode()
    for language, text in enumerate(_TEXTS)
    for old, new in (("g(a,", "g(a, z,"), ("\n  ", "\n  sync();\n  "), ("a", "b"))
]


def run(data: bytes) -> None:
    suffix = ("py", "cu", "rs")[sum(data[:1]) % 3]
    siblings = make_set("f", "f", {target: f"{target}.{suffix}" for target in ("sm90", "sm100")})
    ours, theirs = siblings.members
    texts = (decode(data[1:], ours.path).split("\f") * 3)[:3]
    before, after, sibling = (
        Unit(member, parse_document(text, member.path))
        for member, text in zip((ours, ours, theirs), texts, strict=True)
    )
    for statement in after.statements:
        assert statement.tokens and statement.spelled, statement.code
        calls(statement)
    for function in after.functions:
        parameters(function)
    source = Revision(before, after)
    comparison = Comparison(source, Revision(sibling, sibling))
    parts = unported_groups(comparison, Setting())
    findings_of(missing_in(Judged(comparison, parts), portable_among), siblings.family)
    apply_ports(texts[2], ports_of(comparison, parts), theirs.path)
    unported_groups(Comparison(source, Revision(Unit(theirs, before.document), sibling)), Setting())
