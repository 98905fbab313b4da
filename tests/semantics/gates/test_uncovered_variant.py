import pytest

ENUMS = {
    "rs": "pub enum Kind { F32, F16, Q8 }\n",
    "py": "from enum import Enum\nclass Kind(Enum):\n    F32 = 0\n    F16 = 1\n    Q8 = 2\n",
    "cc": "typedef enum { KIND_F32, KIND_F16, KIND_Q8, KIND_COUNT } kind_t;\n",
}
FRAMES = {
    "rs": ("fn can(t: &T) -> bool {{ {} }}", "fn run(x: &T) {{ {} }}"),
    "py": ("from kinds import Kind\ndef can(t):\n {}", "from kinds import Kind\ndef run(x):\n {}"),
    "cc": ("bool can(const T* t) {{ {} }}", "int run(const T& x) {{ {} }}"),
}
RUST_GATE = "matches!(t.kind, Kind::F32 | Kind::F16)"
RUST_ARMS = "match x.kind { Kind::F32 => a(x), _ => %s }"
PYTHON_GATE = "return t.kind in (Kind.F32, Kind.F16)"
PYTHON_ARMS = "if x.kind is Kind.F32: a(x)\n else: %s"
C_GATE = "switch (t->kind) { case KIND_F32: case KIND_F16: return true; default: return false; }"
C_ARMS = "switch (x.kind) { case KIND_F32: a<<<1, 1>>>(x); break; default: %s; } return 0;"

UNCOVERED = [
    ("py", PYTHON_GATE, PYTHON_ARMS % "assert_never(x.kind)", "F16"),
    ("cc", C_GATE, C_ARMS % 'return Status::Unimplemented("no")', "KIND_F16"),
    ("cc", "return t->op == OP_ADD || t->kind != KIND_Q8;",
     "if (x.op == OP_ADD) return add(x); " + C_ARMS % "abort()",
     "x.op = any other value with x.kind = KIND_F16"),
    ("rs", "use Kind::*; matches!(t.kind, F32 | F16)", RUST_ARMS % "panic!()", "F16"),
    ("cc", C_GATE, "if (x.n == 0) return 0; " + C_ARMS % "abort()", "KIND_F16"),
    ("rs", RUST_GATE, RUST_ARMS % "unreachable!()", "F16"),
    ("rs", RUST_GATE, RUST_ARMS % 'bail!("no")', "F16"),
    ("rs", RUST_GATE, RUST_ARMS % "Err(Unsupported)", "F16"),
    ("rs", RUST_GATE, RUST_ARMS % "{}", "F16"),
    ("rs", "t.kind != Kind::Q8 && t.rows > 1", RUST_ARMS % "todo!()", "F16"),
    ("rs", "t.rows > 1", RUST_ARMS % "todo!()", "F16, Q8"),
    ("rs", RUST_GATE, "match x.kind { Kind::F16 => todo!(), _ => a(x) }", "F16"),
    ("rs", "(1..=4).contains(&t.rows)", "match x.rows { 1 | 2 | 4 => a(x), _ => panic!() }",
     "x.rows = 3"),
    ("rs", "t.kind != Kind::Q8",
     "match (x.kind, x.fast) { (Kind::F32, _) => a(x), _ => panic!() }", "F16"),
    ("rs", "t.a != Kind::Q8 && t.b != Kind::Q8",
     "match (x.a, x.b) { (Kind::F32, Kind::F16) | (Kind::Q8, _) => panic!(), _ => a(x) }",
     "x.a = F32 with x.b = F16"),
    ("py", PYTHON_GATE, PYTHON_ARMS % "raise NotImplementedError", "F16"),
    ("py", PYTHON_GATE, PYTHON_ARMS % "assert False", "F16"),
    ("py", PYTHON_GATE, "return {Kind.F32: a}[x.kind](x)", "F16"),
    ("py",
     PYTHON_GATE, "f = {Kind.F32: a}.get(x.kind)\n if f is None: raise OSError\n f(x)", "F16"),
    ("py", PYTHON_GATE, "match x.kind:\n  case Kind.F32: a(x)\n  case _: sys.exit(1)", "F16"),
    ("py", "return t.mode in {'a', 'b'}", "if x.mode == 'a': return a(x)\n raise OSError", '"b"'),
    ("py", "return t.dtype != torch.int8",
     "if x.dtype == torch.half: return a(x)\n raise OSError", "any other value"),
    ("cc", C_GATE, C_ARMS % 'LIB_ABORT("no")', "KIND_F16"),
    ("cc", C_GATE, C_ARMS % "LIB_ASSERT(false)", "KIND_F16"),
    ("cc", C_GATE, C_ARMS % 'assert(0 && "no")', "KIND_F16"),
    ("cc", C_GATE, C_ARMS % 'fprintf(stderr, "no"); std::abort()', "KIND_F16"),
    ("cc", C_GATE, C_ARMS % 'throw std::runtime_error("no")', "KIND_F16"),
    ("cc", C_GATE, C_ARMS % "return cudaErrorNotSupported", "KIND_F16"),
    ("cc", C_GATE, C_ARMS % "break", "KIND_F16"),
    ("cc", "return t->kind != KIND_F16;", C_ARMS % "abort()", "KIND_Q8"),
    ("cc", C_GATE, "LIB_ASSERT(x.kind == KIND_F32); a(x); return 0;", "KIND_F16"),
]  # fmt: skip

COVERED = [
    ("cc", C_GATE, C_ARMS.replace("default", "case KIND_F16: break; default") % "abort()"),
    ("cc", "return t->op == OP_ADD || t->kind == KIND_F32;",
     "if (x.op == OP_ADD) { add(x); return 0; } " + C_ARMS % "abort()"),
    ("cc", "return t->a.kind == KIND_F32 && t->b.kind != KIND_Q8;",
     "assert(x.a.kind == KIND_F32); if (x.c.kind == KIND_Q8) b(x); return a(x);"),
    ("rs", RUST_GATE, RUST_ARMS % "for row in x.rows { one(row) }"),
    ("rs", RUST_GATE, "match x.kind { Kind::F32 | Kind::F16 => a(x), _ => panic!() }"),
    ("rs", "match t.kind { Kind::F32 => true, _ => false }", RUST_ARMS % "panic!()"),
    ("rs", "t.rows % 2 == 0 && t.rows >= 2 && t.rows <= 4",
     "match x.rows { 2 | 4 => a(x), _ => panic!() }"),
    ("rs", "t.rows <= 8", "match x.rows { 2 | 4 => a(x), _ => per_row(x) }"),
    ("py", PYTHON_GATE, PYTHON_ARMS % "return [one(row) for row in x.rows]"),
    ("py", PYTHON_GATE, "return {Kind.F32: a}.get(x.kind, slow)(x)"),
    ("py", PYTHON_GATE, "if x.kind == Kind.F32: return a(x)\n return slow(x)"),
    ("py", "return True", "a(x)\n if x.kind == Kind.F32: extra(x)"),
    ("cc", C_GATE, C_ARMS % "for (int r = 0; r < x.rows; ++r) one(x, r)"),
    ("cc", C_GATE, "switch (x.kind) { case KIND_F16: case KIND_F32: a(x); return 0; } abort();"),
    ("cc", C_GATE, "switch (x.kind) { case KIND_F32: return a(x); default: break; } return b(x);"),
    ("cc", "if (t->kind != KIND_F32) return false; return probe();", C_ARMS % "abort()"),
]  # fmt: skip


def test_a_helper_of_the_gate_that_loops_over_sizes(tree):
    dense = "bool dense(T* t) { for (int i = 0; i < 4; i++) if (t->gap[i]) return 0; return 1; }"
    dispatch(tree, "cc", "return dense(t) && t->kind != KIND_Q8;", C_ARMS % "abort()")
    assert [f["rule"] for f in tree.write({"dense.cc": dense}).loud()] == ["uncovered-variant"]


def test_a_function_that_is_declared_not_to_return(tree):
    dispatch(tree, "cc", C_GATE, C_ARMS % "give_up(x)")
    tree.write({"arms.cc": "[[noreturn]] void give_up(T x);\n" + tree.read("arms.cc")})
    assert [f["severity"] for f in tree.loud()] == ["error"]


def test_a_gate_that_is_a_method_of_the_enum(tree):
    gate = "impl Kind { fn can(self) -> bool { !matches!(self, Self::F16 | Self::Q8) } }"
    dispatch(tree, "rs", "", RUST_ARMS % "panic!()").write({"gate.rs": gate})
    assert tree.loud() == []


def test_one_gate_for_many_operations_and_a_table_of_traits(tree):
    types, operations = [f"TYPE_{n}" for n in range(40)], [f"OP_{n}" for n in range(80)]
    rows = "".join(
        f"[{t}] = {{.packed = {int(n > 1)}, .read = r{n}}}," for n, t in enumerate(types)
    )
    cases = "".join(f"case {op}: return t->f{op} && ROWS[t->type].read;" for op in operations)
    header = f"enum type {{ {', '.join(types)} }}; static const row ROWS[] = {{ {rows} }};"
    gate = f"switch (t->op) {{ {cases} case OP_RUN: return !ROWS[t->type].packed; }} return false;"
    arms = "assert(x.type >= 0); switch (x.type) { case TYPE_0: return a(x); default: abort(); }"
    [finding] = dispatch(tree, "cc", gate, arms).write({"kinds.h": header}).loud()
    assert finding["message"] == "can admits TYPE_1, which run refuses"


def dispatch(tree, suffix, gate, arms):
    rules = f'[dispatch.d]\ngate = "gate.{suffix}::can"\narms = "arms.{suffix}::run"'
    return tree.write(
        {
            "lockstep.toml": rules,
            f"kinds.{'h' if suffix == 'cc' else suffix}": ENUMS[suffix],
            f"gate.{suffix}": FRAMES[suffix][0].format(gate),
            f"arms.{suffix}": FRAMES[suffix][1].format(arms),
        }
    )


@pytest.mark.parametrize(("suffix", "gate", "arms", "variants"), UNCOVERED)
def test_uncovered(tree, suffix, gate, arms, variants):
    [finding] = dispatch(tree, suffix, gate, arms).loud()
    assert finding["rule"] == "uncovered-variant"
    assert finding["message"].startswith(f"can admits {variants}, which run")
    assert [site["symbol"] for site in finding["sites"][:2]] == ["can", "run"]


@pytest.mark.parametrize(("suffix", "gate", "arms"), COVERED)
def test_covered(tree, suffix, gate, arms):
    assert dispatch(tree, suffix, gate, arms).findings() == []


def test_an_opaque_gate_is_a_warning_that_names_it(tree):
    [finding] = dispatch(tree, "cc", "return fits(t->kind);", C_ARMS % "abort()").loud()
    assert finding["rule"] == "unknown-value"
    assert "hangs on `fits(t->kind)`" in finding["message"]


def test_arms_written_by_a_macro(tree):
    arms = "switch (x.kind) { ARM(KIND_F32) ARM(KIND_Q8); default: abort(); } return 0;"
    dispatch(tree, "cc", C_GATE, arms)
    tree.edit("arms.cc", "int run", "#define ARM(k) case k: go<k>(x); break;\nint run")
    assert "admits KIND_F16," in tree.loud()[0]["message"]
    assert tree.edit("arms.cc", "KIND_Q8", "KIND_F16").findings() == []


def test_one_more_uncovered_variant_is_new(tree):
    dispatch(tree, "rs", RUST_GATE, RUST_ARMS % "panic!()").commit()
    assert tree.edit("gate.rs", "fn can", "\nfn can").loud("--base", "HEAD") == []
    assert tree.edit("gate.rs", "F16", "F16 | Kind::Q8").loud("--base", "HEAD")


def test_a_function_that_is_not_there_stops_the_run(tree):
    dispatch(tree, "rs", RUST_GATE, "").edit("lockstep.toml", "::run", "::runs")
    result = tree.run("check")
    assert result.code == 2
    assert "did you mean `run`?" in result.out + result.err


def test_one_gate_for_many_operations(tree):
    gate = "switch (t->op) { case OP_RUN: return t->kind == KIND_F32; case OP_ADD: return true; }"
    assert dispatch(tree, "cc", gate, C_ARMS % "abort()").findings() == []
    assert (
        "admits KIND_Q8," in tree.edit("gate.cc", "== KIND_F32", "!= KIND_F16").loud()[0]["message"]
    )


def test_an_opaque_dispatch_is_a_warning_too(tree):
    [finding] = dispatch(tree, "cc", C_GATE, C_ARMS % "if (!has(x.kind)) abort(); b(x)").loud()
    assert "hangs on `has(x.kind)`" in finding["message"]


def test_an_arm_under_cfg_exists_only_in_such_builds(tree):
    arms = (
        RUST_ARMS.replace("_ =>", '#[cfg(feature = "half")] Kind::F16 => b(x), _ =>') % "panic!()"
    )
    [finding] = dispatch(tree, "rs", RUST_GATE, arms).loud()
    assert 'x.kind = F16 with !cfg(feature = "half")' in finding["message"]
    gate = 't.kind == Kind::F32 || (t.kind == Kind::F16 && cfg!(feature = "half"))'
    assert dispatch(tree, "rs", gate, arms).findings() == []
