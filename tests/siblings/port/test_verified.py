"""A port is right or refused. In these tables, `|` ends a line."""

import pytest

from benchmarks.ports.cases import port
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Revision
from lockstep.siblings.changes.measure import Setting
from lockstep.siblings.changes.verdict import unported_groups
from lockstep.siblings.port import change
from lockstep.siblings.port.apply import apply_ports
from lockstep.siblings.port.change import portable_among, ports_of
from lockstep.source.embedded import parse_embedded
from lockstep.source.families.sets import make_set
from lockstep.source.families.units import Unit
from lockstep.source.reader import parse_document


def is_portable(comparison, group):
    return portable_among(comparison, [group])(group)


def c(body, name="scan"):
    lines = f"  load(in, n);|  scale(in, 2);|{body}|  finish(out, n);|  report(out);"
    return f"void {name}(float* out, float* in, int n) {{|{lines}|}}|".replace("|", "\n")


def py(body):
    lines = f"  load(data, n)|  scale(data, 2)|{body}|  finish(out, n)|  report(out)"
    return f"def scan(out, data, n):|{lines}|".replace("|", "\n")


IF, BARE_IF = "  if (n > 1) {|    store(out, n);|  }", "  if (n > 1)|    store(out, n);"
FOR = "  for (int i = 0; i < n; ++i)"
BOTH = "  if (n > 1) {|    store(out, n);|    flush(out);|  }"
TWO = "  step(out, 1);|  step(out, 2);"
INNER = "    if (n > 2)|      store(out, n);"

# The source before and after, then the sibling before and after.
BRACES = {
    "before the body": (
        IF,
        (wanted := "  if (n > 1) {|    flush(out);|    store(out, n);|  }"),
        BARE_IF,
        wanted,
    ),
    "barrier at the end of a loop": (
        f"{FOR} {{|    step(i);|  }}",
        (wanted := f"{FOR} {{|    step(i);|    __syncthreads();|  }}"),
        f"{FOR}|    step(i);",
        wanted,
    ),
    "between two closing braces": (
        f"{FOR} {{|{IF}|  }}",
        f"{FOR} {{|{IF}|    __syncthreads();|  }}",
        f"{FOR}|{BARE_IF}",
        f"{FOR} {{|{BARE_IF}|    __syncthreads();|  }}",
    ),
    "a guard on the line of its body": (
        TWO,
        (wanted := "  step(out, 1);|  if (n > 1) step(out, 2);"),
        TWO,
        wanted,
    ),
    "on one line": (IF, BOTH, "  if (n > 1) store(out, n);", BOTH),
    "the only statement goes": (IF, "  if (n > 1) {|  }", BARE_IF, "  if (n > 1) {|  }"),
    "the only statement goes, before a brace": tuple(
        f"{FOR} {{|{body}|  }}"
        for body in (IF, "  if (n > 1) {|  }", BARE_IF, "  if (n > 1) {|  }")
    ),
    "before an unrolled inner loop": (
        f"{FOR} {{|#pragma unroll|    while (busy(i))|      step(i);|  }}",
        (
            wanted
            := f"{FOR} {{|    flush(i);|#pragma unroll|    while (busy(i))|      step(i);|  }}"
        ),
        f"{FOR}|#pragma unroll|    while (busy(i))|      step(i);",
        wanted,
    ),
    "a new macro that ends in a bare while": (
        TWO,
        (wanted := f"#define FLUSH(x) do {{ wait(x); }} while (0)|{TWO}|  FLUSH(out);"),
        TWO,
        wanted,
    ),
    "an unrolled loop": (
        f"{FOR} {{|    step(n);|  }}",
        f"{FOR} {{|    step(n);|    flush(i);|  }}",
        f"#pragma unroll|{FOR}|    step(n);",
        f"#pragma unroll|{FOR} {{|    step(n);|    flush(i);|  }}",
    ),
    "the header goes": (IF, "  store(out, n);", BARE_IF, "  store(out, n);"),
    "a bare header goes": (BARE_IF, "  store(out, n);", IF, "  store(out, n);"),
    "both get braces": (BARE_IF, BOTH, BARE_IF, BOTH),
    "an else that would dangle": (
        f"  if (n > 1) {{|{INNER}|  }}",
        f"  if (n > 1) {{|{INNER}|  }}|  else {{|    idle(n);|  }}",
        f"  if (n > 1)|{INNER}",
        f"  if (n > 1) {{|{INNER}|  }}|  else {{|    idle(n);|  }}",
    ),
    "before an else": (
        f"{IF} else {{|    idle(n);|  }}",
        f"{BOTH} else {{|    idle(n);|  }}",
        f"{BARE_IF}|  else|    idle(n);",
        f"{BOTH}|  else|    idle(n);",
    ),
    "an else in a bare loop": (
        f"{FOR} {{|    if (i)|      odd(i);|    else {{|      even(i);|    }}|  }}",
        f"{FOR} {{|    step(i);|    if (i)|      odd(i);|    else {{|      even(i);|    }}|  }}",
        f"{FOR}|    if (i)|      odd(i);|    else|      even(i);",
        f"{FOR} {{|    step(i);|    if (i)|      odd(i);|    else|      even(i);|  }}",
    ),
}


@pytest.mark.parametrize("texts", BRACES.values(), ids=BRACES)
def test_a_body_gets_braces_where_it_needs_them(texts):
    *given, wanted = map(c, texts)
    assert port(*given, "cu")[:2] == (wanted, [])


STREAM = "  auto stream = hip_queue(n);|  run(stream);"
STEP = "  for (int i = first(n); i < n; i = next(i, n)) {|    work(i);|    store(out, i);|  }"
WIDE = "#if WIDE|  int lanes = 2;|#else|  int lanes = 1;|#endif|  step(out, 1);"

# The source before and after, the sibling, and the reason.
REFUSED = {
    "half of a move": (
        STEP,
        STEP.replace("i = next(i, n))", ")").replace("    store", "    i = next(i, n);|    store"),
        STEP.replace("i = next(i, n)", "i = n ? next(i, 0) : next(i, 1)"),
        "half of a move",
    ),
    "own code under a new guard": (
        TWO,
        "  if (n) {|    step(out, 1);|    step(out, 2);|  }",
        TWO.replace("|", "|  __syncwarp();|"),
        "sm100's own, under other guards",
    ),
    "declared on one branch": (
        WIDE,
        f"{WIDE}|  spread(out, lanes);",
        WIDE.replace("#else|  int lanes = 1;|", ""),
        "does not declare on every branch",
    ),
    "declared further down": (
        f"  int lanes = count(in, n);|{TWO}",
        f"  int lanes = count(in, n);|{TWO.replace('1', 'lanes')}",
        f"{TWO}|  int lanes = count(in, n);",
        "uses lanes",
    ),
    "a name that is taken": (
        TWO,
        "  int tmp = n * 2;|  step(out, tmp);|  step(out, 2);",
        f"{TWO}|  float tmp = own();|  keep(tmp);",
        "its own tmp",
    ),
    "a declaration that own code needs": (
        f"  int lanes = count(in, n);|  step(out, lanes);|{TWO}",
        f"  {{|  int lanes = count(in, n);|  step(out, lanes);|  }}|{TWO}",
        f"  int lanes = count(in, n);|  step(out, lanes);|{TWO}|  keep(lanes);",
        "still uses lanes",
    ),
    "a hint without its loop": (
        f"{FOR} {{|    step(i);|  }}|{TWO}",
        TWO,
        f"#pragma unroll|{FOR} {{|    step(i);|  }}|{TWO}",
        "from its statement",
    ),
    "a move past own code that reads the result": (
        "  n = n + 6;|  step(out, 1);|  step(out, 2);",
        "  step(out, 1);|  step(out, 2);|  n = n + 6;",
        "  n = n + 6;|  step(out, 1);|  keep(n);|  step(out, 2);",
        "would move code past line 6",
    ),
    "a new local with the name of another": (
        TWO,
        f"  int tmp = count(in, n);|{TWO}|  step(out, tmp);",
        f"  int tmp = count(out, 4);|{TWO}",
        "its own tmp",
    ),
    "an exit beside own code at the end of a block": (
        f"{FOR} {{|    if (i) {{|      odd(i);|    }}|  }}",
        f"{FOR} {{|    if (i) {{|      odd(i);|    }}|    if (done(i)) break;|  }}",
        f"{FOR} {{|    if (i)|      odd(i);|    keep(i);|  }}",
        "order matters",
    ),
    "a swap around own code, with an exit": (
        "  n = n + 6;|  if (done(in)) return;",
        "  if (done(in)) return;|  n = n + 6;",
        "  n = n + 6;|  keep(out);|  if (done(in)) return;",
        "would move code past line 5",
    ),
    "own update of the same variable": (
        TWO,
        TWO.replace("|", "|  n += 1;|"),
        TWO.replace("|", "|  n *= 2;|"),
        "order matters",
    ),
}


@pytest.mark.parametrize("case", REFUSED.values(), ids=REFUSED)
def test_what_would_be_wrong_is_refused(case):
    *texts, why = case
    text, refusals, _ = port(*map(c, texts), "cu")
    assert text == c(texts[2])
    assert any(why in refusal for refusal in refusals), refusals


def test_a_branch_is_not_left_empty_because_the_sibling_has_its_statement_elsewhere():
    both = f"#ifdef V2|  auto stream = cuda_queue(n);|#else|{STREAM.replace('|', '|#endif|')}"
    texts = (STREAM, both), ("  run(stream);", STREAM.replace("hip", "cuda"))
    members = make_set("scan", "scan", {"a": "a.cu", "b": "b.cu"}).members
    revisions = (
        Revision(*(Unit(member, parse_document(c(text), member.path)) for text in pair))
        for member, pair in zip(members, texts, strict=True)
    )
    comparison = Comparison(*revisions)
    (group,) = unported_groups(comparison, Setting())
    assert not is_portable(comparison, group)


@pytest.mark.parametrize(("prefix", "is_ported"), [("", True), ("f", False)])
def test_code_in_a_string_is_read_again_through_its_string(prefix, is_ported):
    def file(body, prefix=""):
        code = c(body).replace("{", "{{").replace("}", "}}") if prefix else c(body)
        return f'import jit\n\nKERNEL = {prefix}"""\n{code}"""\n'

    members = make_set("scan", "scan", {"a": "a.py", "b": "b.py"}).members
    texts = (file(TWO), file(f"{TWO}|{IF}")), (file(TWO, prefix),) * 2
    revisions = (
        Revision(*(Unit(member, parse_embedded(text, member.path)) for text in pair))
        for member, pair in zip(members, texts, strict=True)
    )
    comparison = Comparison(*revisions)
    ports = ports_of(comparison, unported_groups(comparison, Setting()))
    text, _ = apply_ports(texts[1][0], ports, "b.py")
    assert ports and text == (texts[0][1] if is_ported else texts[1][0])


def test_python_does_not_overwrite_a_local_of_the_siblings():
    steps = "  step(out, 1)|  step(out, 2)"
    after = "  step(out, 1)|  tmp = n * 2|  step(out, tmp)"
    sibling = py(f"  tmp = own()|{steps}|  keep(tmp)")
    assert port(py(steps), py(after), sibling, "py")[:2] == (
        sibling,
        ["sm100 has its own tmp already"],
    )


def test_a_new_parameter_does_not_break_a_call_that_only_the_sibling_makes():
    helper = "int pad(int n) {\n  check(n);\n  return n + 1;\n}\n"
    before = helper + c("  step(out, pad(n));")
    after = before.replace("pad(int n)", "pad(int n, int by)").replace("n + 1", "n + by")
    sibling = before + "int own(int n) {\n  return pad(n * 2);\n}\n"
    text, refusals, _ = port(before, after.replace("pad(n)", "pad(n, 4)"), sibling, "cu")
    assert text == sibling and "would call pad the old way" in refusals[0]


WHOLE = c(IF) + "\n" + c(TWO, "second") + "/* The last. */\n" + c(TWO, "third")
DOCUMENTED = py("  step(1)") + py('  """Twice."""|  step(2)').replace("scan", "second")
DAMAGED = {
    "open comment": ("cu", WHOLE, WHOLE.replace("void third", "/* todo\nvoid third")),
    "comment open until the next": ("cu", WHOLE, WHOLE.replace("void second", "/* \nvoid second")),
    "missing brace": ("cu", WHOLE, WHOLE.replace("n);\n  }\n", "n);\n")),
    "missing endif": ("cu", WHOLE, WHOLE.replace("  if (n", "#if WIDE\n  if (n")),
    "missing semicolon": (
        "cu",
        WHOLE,
        WHOLE.replace("  step(out, 2)", "  flush(out)\n  step(out, 2)"),
    ),
    "missing last semicolon": ("cu", WHOLE, WHOLE.replace("n);\n  }", "n);\n    flush(out)\n  }")),
    "emptied": ("cu", WHOLE, ""),
    "open string": ("py", DOCUMENTED, DOCUMENTED.replace("def second", '"""\ndef second')),
}


@pytest.mark.parametrize(("suffix", "before", "after"), DAMAGED.values(), ids=DAMAGED)
def test_nothing_is_ported_from_a_half_written_member_or_its_repair(suffix, before, after):
    text, refusals, _ = port(before, after, before, suffix)
    assert text == before
    assert all("sm90." in refusal and "half-written" in refusal for refusal in refusals)
    assert port(after, before, before, suffix)[0] == before


def test_two_functions_of_one_file_are_ported_like_two_files():
    members = make_set("scan", "scan", {"a": "k.cu::first", "b": "k.cu::second"}).members
    texts = [c(body, "first") + c(BARE_IF, "second") for body in (IF, BOTH)]
    documents = [parse_document(text, "k.cu") for text in texts]
    comparison = Comparison(*(Revision(*(Unit(m, d) for d in documents)) for m in members))
    (group,) = unported_groups(comparison, Setting())
    assert is_portable(comparison, group)
    assert not is_portable(comparison, group._replace(port_blocker="it is first's own"))
    text, _ = apply_ports(texts[1], ports_of(comparison, [group]), "k.cu")
    assert text == c(BOTH, "first") + c(BOTH, "second")


def test_ports_from_two_members_that_meet_are_not_both_written(tree):
    before = c(f"  int lanes = count(in, n);|  step(out, lanes);|{TWO}")
    tree.write(dict.fromkeys(("sm80.cu", "sm90.cu", "sm100.cu"), before))
    tree.write({"lockstep.toml": '[family.scan]\npattern = "{target}.cu"\n'}).commit()
    tree.edit("sm80.cu", "  int lanes = count(in, n);\n  step(out, lanes);\n", "")
    tree.edit("sm90.cu", "report(out)", "report(out, lanes)")
    result = tree.run("port", "--write", "--to", "sm100")
    assert result.code == 1 and "another port rewrites the same code" in result.err
    assert tree.read("sm100.cu") in (tree.read("sm80.cu"), tree.read("sm90.cu"))


def test_the_offers_for_many_edits_look_at_each_once(tree, monkeypatch):
    def steps(shift):
        return c(
            "|".join(f"  int t{n} = n + {n};|  out[t{n}] = in[{n + shift}];" for n in range(20))
        )

    rules = '[family.f]\nmembers = ["a.cu", "b.cu"]\n'
    tree.write({"lockstep.toml": rules, "a.cu": steps(0), "b.cu": steps(0)}).commit()
    asked, blocker = [], change._blocker
    monkeypatch.setenv("LOCKSTEP_JOBS", "1")
    monkeypatch.setattr(change, "_blocker", lambda *args: asked.append(args) or blocker(*args))
    assert tree.write({"a.cu": steps(7)}).loud()
    assert len(asked) == 20
