"""A gate and a dispatch of many operations, in a small engine of our own."""

import json

import pytest

HEADER = """
enum kind { KIND_F32, KIND_F16, KIND_Q8, KIND_COUNT };
enum op { OP_NONE, OP_ADD, OP_PAD, OP_MAP, OP_VIEW, OP_COUNT };
enum map_op { MAP_OP_ABS, MAP_OP_NEG, MAP_OP_EXP };
enum family { FAMILY_RED, FAMILY_BLUE, FAMILY_UNKNOWN };
#define SIZES(type, p, t) ONE(type, p##0, t, 0) ONE(type, p##1, t, 1)
#define ONE(type, name, t, i) const type name = (t)->ne[i];
#define SOURCE_SIZES SIZES(int64_t, n, src)
"""
CORE = """
#include "el.h"
static const struct traits TRAITS[] = {
    [KIND_F32] = {.name = "f32"}, [KIND_F16] = {.name = "f16"},
    [KIND_Q8] = {.name = "q8", .is_packed = true},
};
const char * el_kind_name(enum kind type) { return TRAITS[type].name; }
bool el_is_packed(enum kind type) { return TRAITS[type].is_packed; }
enum map_op el_get_map_op(const struct tensor * t) { return (enum map_op) t->params[0]; }
"""
MAKER = """
struct tensor * el_new(struct pool * ctx, enum kind type, const int64_t * ne) { return take(ctx); }
struct tensor * el_pad(struct pool * ctx, struct tensor * a) {
    %s
    struct tensor * result = el_new(ctx, a->type, a->ne);
    result->op = OP_PAD;
    result->src[0] = a;
    return result;
}
"""
GATE = """#include "el.h"
bool supports(device * dev, const tensor * op) {
    %s
    switch (op->op) {
        case OP_ADD: return true;
        case OP_PAD:
            return %s;
        case OP_MAP:
            switch (el_get_map_op(op)) { case MAP_OP_ABS: case MAP_OP_NEG: return true; }
            return false;
        default: return false;
    }
}
"""
ARMS = """#include "el.h"
void add(context & ctx, tensor * dst) { add_kernel<<<1, 1>>>(dst->data); }
bool compute(context & ctx, tensor * dst) {
    switch (dst->op) {
        case OP_ADD: add(ctx, dst); break;
        case OP_PAD: pad(ctx, dst); break;
        case OP_MAP:
            switch (el_get_map_op(dst)) {
                case MAP_OP_ABS: add(ctx, dst); break;
                case MAP_OP_NEG: add(ctx, dst); break;
                default: return false;
            }
            break;
        default: return false;
    }
    return true;
}
"""
PAD = """#include "el.h"
static void pad_rows(context & ctx, const tensor * src, tensor * dst) {
    %s
    pad_kernel<<<1, 1>>>(src->data);
}
void pad(context & ctx, tensor * dst) { pad_rows(ctx, dst->src[0], dst); }
"""
RULES = '[dispatch.gpu]\ngate = "gate.*::supports"\narms = "arms.cu::compute"\n'
SOURCE = "op->src[0]"
NOT_Q8 = f"{SOURCE}->type != KIND_Q8"
F32 = "EL_ASSERT(src->type == KIND_F32);"
DENSE = "EL_ASSERT(el_is_contiguous(src));"
ROWS = "EL_ASSERT(el_is_contiguous_rows(src));"
BY_FOUR = "EL_ASSERT(src->ne[0] % 4 == 0);"
HALF_ARM = """switch (src->type) { case KIND_F32: break;
#ifdef HAS_HALF
    case KIND_F16: break;
#endif
    default: abort(); }"""
HALF_BRANCH = """if (src->type == KIND_F32) { a(); }
#ifdef HAS_HALF
    else if (src->type == KIND_F16) { b(); }
#endif
    else { abort(); }"""
HALF_GATE = f"{SOURCE}->type == KIND_F32\n#ifdef HAS_HALF\n || {SOURCE}->type == KIND_F16\n#endif\n"
EITHER = "\n#define TRY(k) if (src->type == k) { go<k>(); } else\n    TRY_IT\n    abort();"
EITHER = EITHER.replace("TRY(", "TRY_KIND(").replace("TRY_IT", "TRY_KIND(KIND_F32)")
CONSTANT_COPY = "const kind t = src->type; set_argument(ctx, &t); EL_ASSERT(t == KIND_F32);"

OVERCLAIMS = [
    ("true", F32, "op.src[0].type = KIND_F16, KIND_Q8"),
    (f"!el_is_packed({SOURCE}->type)", F32, "op.src[0].type = KIND_F16"),
    ("true", "EL_ASSERT(!el_is_packed(src->type));", "op.src[0].type = KIND_Q8"),
    ("true", DENSE, "!el_is_contiguous(op.src[0])"),
    (f"el_is_contiguous_rows({SOURCE})", DENSE, "!el_is_contiguous(op.src[0])"),
    ("el_is_contiguous(op->src[1])", DENSE, "!el_is_contiguous(op.src[0])"),
    ("true", "EL_ASSERT(src->nb[0] == sizeof(float));", "op.src[0].nb[0] != 4"),
    (f"{SOURCE}->ne[0] % 2 == 0", BY_FOUR, "op.src[0].ne[0] % 4 != 0"),
    ("true", "SOURCE_SIZES\n    EL_ASSERT(n1 <= 64);", "op.src[0].ne[1] > 64"),
    ("true", F32 + DENSE, "op.src[0].type = KIND_F16, KIND_Q8, or !el_is_contiguous(op.src[0])"),
    (f"{SOURCE}->type != KIND_Q8", HALF_ARM, "op.src[0].type = KIND_F16 with !defined(HAS_HALF)"),
    (NOT_Q8, HALF_BRANCH, "op.src[0].type = KIND_F16 with !defined(HAS_HALF)"),
    (f"{SOURCE}->type != KIND_Q8", EITHER, "op.src[0].type = KIND_F16"),
    (NOT_Q8, f"for (int i = 0; i < src->ne[3]; i++) {{ {F32} }}", "op.src[0].type = KIND_F16"),
    (NOT_Q8, CONSTANT_COPY, "op.src[0].type = KIND_F16"),
]  # fmt: skip

KEPT = [
    (f"{SOURCE}->type == KIND_F32", F32),
    (f"{SOURCE}->type == op->type && op->type == KIND_F32", F32),
    (f"{SOURCE}->type == KIND_F32", EITHER),
    (f"el_is_contiguous({SOURCE})", DENSE + ROWS + "EL_ASSERT(src->nb[0] == sizeof(float));"),
    (f"{SOURCE}->ne[0] % 8 == 0", BY_FOUR),
    (f"{SOURCE}->ne[0] == 128", BY_FOUR),
    (HALF_GATE, HALF_ARM),
    (HALF_GATE, HALF_BRANCH),
    ("true", "EL_ASSERT(ctx.family == FAMILY_RED || ctx.family == FAMILY_BLUE);"),
    ("true", "if (!ctx.has_half) { EL_ASSERT(src->type != KIND_F16); }"),
    ("true", "int sizes[4] {}; use(sizes[1]); GPU_CHECK(0); GPU_CHECK(launch(src->data));"),
    (
        "true",
        "if (src->ne[0] == 1) a();"
        + "".join(f"else if (ctx.n == {n}) b();" for n in range(60))
        + "else abort();",
    ),
    ("true", "EL_ASSERT(src); EL_ASSERT(src->extra); EL_ASSERT(src->ne[0] > 0);"),
    ("true", "EL_ASSERT(el_is_contiguous(dst)); EL_ASSERT(dst->ne[1] == src->ne[1]);"),
    ("true", "tensor row = *src; row.type = KIND_F16; EL_ASSERT(el_is_contiguous(&row));"),
    ("true", "kind t = src->type; widen(ctx, &t); EL_ASSERT(t == KIND_F32);"),
    ("true", "int n = src->ne[0]; round_up(ctx, &n); EL_ASSERT(n % 4 == 0);"),
    ("true", f"for (int i = 1; i < src->ne[3]; i++) {{ {F32} }}"),
    ("true", f"for (int i = 0; i < ctx.fused; i++) {{ {F32} }}"),
]


def engine(tree, admits="true", demands="", before=""):
    files = {"el.h": HEADER, "el.c": CORE, "arms.cu": ARMS, "pad.cu": PAD % demands}
    return tree.write({"lockstep.toml": RULES, "gate.cpp": GATE % (before, admits), **files})


def messages(tree):
    return [(f["rule"], f["severity"], f["message"]) for f in tree.loud()]


def error(admitted):
    return ("uncovered-variant", "error", f"supports admits {admitted}, which compute refuses")


@pytest.mark.parametrize(("admits", "demands", "inputs"), OVERCLAIMS)
def test_overclaimed(tree, admits, demands, inputs):
    assert messages(engine(tree, admits, demands)) == [error(f"OP_PAD with {inputs}")]


@pytest.mark.parametrize(("admits", "demands"), KEPT)
def test_kept(tree, admits, demands):
    assert engine(tree, admits, demands).findings() == []


def test_the_site_is_the_case_and_the_evidence_is_the_refusing_line(tree):
    [finding] = engine(tree, "true", F32).loud()
    assert {(site["path"], site["line"]) for site in finding["sites"]} == {("gate.cpp", 6)}
    assert [(s["path"], s["line"], s["symbol"]) for s in finding["related"]] == [
        ("pad.cu", 3, "pad_rows")
    ]


def test_the_evidence_is_no_assertion_about_something_else(tree):
    demands = """EL_ASSERT(src->ne[3] == dst->ne[2]);
    pipeline p = pipeline_for(ctx, src);
    if (p == nullptr) abort();"""
    lookup = """pipeline pipeline_for(context & ctx, const tensor * t) {
        if (el_is_contiguous(t)) return ctx.dense;
        return nullptr;
    }"""
    [finding] = engine(tree, "true", demands).write({"lookup.cu": lookup}).loud()
    assert (finding["related"][0]["path"], finding["related"][0]["line"]) == ("pad.cu", 5)


@pytest.mark.parametrize("test", ["%s <= KIND_F16", "%s < 2", "((1 << %s) & 3) != 0"])
def test_a_gate_that_goes_by_the_numbers_of_an_enum_is_in_doubt(tree, test):
    engine(tree, test % f"{SOURCE}->type", "EL_ASSERT(src->type != KIND_Q8);")
    assert [found[:2] for found in messages(tree)] == [("unknown-value", "warning")]


def test_a_deleted_arm_is_an_error_whatever_else_the_gate_calls(tree):
    engine(tree, "fits(op)", before="if (!driver_likes(dev, op)) return false;")
    tree.edit("arms.cu", "case OP_PAD: pad(ctx, dst); break;", "")
    assert messages(tree) == [error("OP_PAD")]


def test_an_unread_call_casts_doubt_only_from_the_operation_s_own_case(tree):
    engine(tree, "true", F32, before="if (!driver_likes(dev, op)) return false;")
    assert [rule for rule, *_ in messages(tree)] == ["uncovered-variant"]
    assert [rule for rule, *_ in messages(engine(tree, "fits(op)", F32))] == ["unknown-value"]


@pytest.mark.parametrize("name", ["op_log", "run_dense"])
def test_a_kernel_whose_name_sounds_like_something_else(tree, name):
    engine(tree, "true", F32).edit("arms.cu", "pad(", f"{name}(").edit(
        "pad.cu", " pad(", f" {name}("
    )
    assert messages(tree) == [error("OP_PAD with op.src[0].type = KIND_F16, KIND_Q8")]


def test_a_gate_that_loops_over_the_operands(tree):
    loop = "for (int i = 0; i < 2; i++) if (op->src[i] && op->src[i]->type != KIND_F32) return 0;"
    assert engine(tree, "true", F32, before=loop).findings() == []


def test_an_operation_that_is_never_admitted(tree):
    engine(tree).edit("arms.cu", "case MAP_OP_NEG:", "case MAP_OP_EXP: case MAP_OP_NEG:")
    expected = "supports never admits MAP_OP_EXP, which compute implements"
    assert messages(tree) == [("stale-gate", "warning", expected)]


def test_an_operation_that_the_caller_skips(tree):
    engine(tree).edit("gate.cpp", "case OP_ADD:", "case OP_VIEW: case OP_ADD:")
    caller = "void graph(context & c, tensor * t) { if (t->op == %s) return; compute(c, t); }"
    assert messages(tree.write({"arms.cu": ARMS + caller % "OP_VIEW"})) == []
    assert messages(tree.write({"arms.cu": ARMS + caller % "OP_NONE"})) == [error("OP_VIEW")]


def test_what_no_maker_can_build_is_no_overclaim(tree):
    engine(tree, "true", F32 + "EL_ASSERT(dst->type == KIND_F32);")
    assert messages(tree.write({"el.c": CORE + MAKER % "EL_ASSERT(a->type == KIND_F32);"})) == []
    tree.write({"el.c": CORE + MAKER % "EL_ASSERT(a->type != KIND_Q8);"})
    assert messages(tree) == [error("OP_PAD with op.src[0].type = KIND_F16")]


def test_a_relation_between_sizes_is_a_warning(tree):
    [(_, severity, message)] = messages(
        engine(tree, "true", "EL_ASSERT(src->ne[0] == src->ne[1]);")
    )
    assert severity == "warning"
    assert message.endswith("op.src[0].ne[0] != op.src[0].ne[1], which compute may refuse")


def test_a_lookup_with_the_operation_and_its_operands_apart(tree):
    lookup = """#include "el.h"
    pipeline compute(context * ctx, const tensor * src0, const tensor * dst, enum op op) {
        switch (op) {
            case OP_ADD: case OP_MAP: return ctx->add;
            case OP_PAD: if (src0->type != KIND_F16) return ctx->pad; return nullptr;
            default: return nullptr;
        }
    }"""
    engine(tree, f"{SOURCE}->type != KIND_Q8").write({"arms.cu": lookup})
    assert messages(tree) == [error("OP_PAD with op.src[0].type = KIND_F16")]


def test_objective_c_and_the_names_of_kernels(tree):
    fetch = """#import "el.h"
    id<MTLFunction> compile(context * ctx, const char * name) {
        @autoreleasepool {
            return [ctx->lib newFunctionWithName:[NSString stringWithUTF8String:name]];
        }
    }"""
    names = 'char name[64]; snprintf(name, 64, "pad_%s", el_kind_name(src->type));'
    before = "if (@available(macOS 13, *)) { if (![dev->gpu supportsFamily:7 tier:2]) return NO; }"
    engine(
        tree, f"{SOURCE}->type != KIND_Q8", names + "if (!cached(name)) compile(ctx, name);", before
    )
    shader = 'template [[host_name("pad_f32")]] kernel pad_t pad<float>;\n'
    tree.write(
        {"gate.m": tree.read("gate.cpp"), "gate.cpp": "", "lib.m": fetch, "pad.metal": shader}
    )
    [finding] = tree.loud()
    assert finding["message"] == error("OP_PAD with op.src[0].type = KIND_F16")[2]
    assert finding["related"][0]["label"].endswith("no shader defines `pad_f16`")
    assert tree.write({"pad.metal": shader + "kernel void pad_f16() {}\n"}).findings() == []


@pytest.mark.parametrize("folder", ["", "ggml/"])
def test_the_ggml_pack_fits_its_own_tree_and_a_folder_of_another(tree, folder):
    cuda = (GATE % ("", "true") + ARMS).replace("supports", "ggml_backend_cuda_device_supports_op")
    files = {
        "include/ggml.h": HEADER,
        "src/ggml-cuda/ggml-cuda.cu": cuda.replace("compute", "ggml_cuda_compute_forward"),
        "src/ggml-cuda/pad.cu": PAD % F32,
    }
    tree.write({folder + path: text.replace("el.h", "ggml.h") for path, text in files.items()})
    [finding] = tree.write({"lockstep.toml": 'extends = ["ggml"]'}).loud()
    assert finding["related"][0]["path"] == f"{folder}src/ggml-cuda/pad.cu"


def test_what_was_not_followed_is_said(tree):
    result = engine(tree).write({"pad.cu": ""}).run("check")
    assert "compute was not followed to the end for OP_PAD: no host file defines pad" in result.out
    assert "3 operations, 1 partly followed operation" in result.out


def test_a_chain_of_calls_beyond_the_bound_is_said(tree):
    chain = "".join(f"void f{n}(tensor * t) {{ f{n + 1}(t); }}\n" for n in range(30))
    [(rule, _, message)] = messages(engine(tree, "true", "f0(dst);").write({"chain.cu": chain}))
    assert rule == "unknown-value"
    assert message.endswith("is too complex")


def test_an_edit_to_one_kernel_rechecks_only_its_operation(tree, monkeypatch):
    from lockstep.semantics.gates.support.session import SupportSession

    assert engine(tree).findings() == []
    checked, check = [], SupportSession.check
    monkeypatch.setenv("LOCKSTEP_JOBS", "1")
    monkeypatch.setattr(
        SupportSession, "check", lambda *args: checked.append(args[2]) or check(*args)
    )
    assert len(tree.write({"pad.cu": PAD % F32}).loud()) == 1
    assert checked == ["0 OP_PAD"]
    tree.write({"el.c": CORE + MAKER % "EL_ASSERT(a->type == KIND_F32);"})
    assert tree.findings() == []


def test_table_and_status_show_the_matrix(tree):
    engine(tree, "true", F32).edit(
        "arms.cu", "case MAP_OP_NEG:", "case MAP_OP_EXP: case MAP_OP_NEG:"
    )
    for command in ("table", "status"):
        operations = json.loads(tree.run(command, "--format", "json").out)["operations"]["gpu"]
        states = [operations[name]["state"] for name in ("OP_ADD", "OP_PAD", "MAP_OP_EXP")]
        assert states == ["admitted", "overclaimed", "implemented"]
    assert ["OP_PAD", "overclaimed"] in map(str.split, tree.run("table").out.splitlines())
    assert "(pad.cu:3)" in tree.run("table", "--row", "OP_PAD").out
    assert ["gpu", "3", "1", "1", "0"] in map(str.split, tree.run("status").out.splitlines())
    assert "`OP_PAD` | **overclaimed**" in tree.run("status", "--format", "markdown").out


def test_discover_suggests_the_pair_until_it_is_declared(tree):
    def suggested():
        found = json.loads(tree.run("discover", "--format", "json").out)["dispatches"]
        return [(pair["gate"], pair["arms"]) for pair in found]

    engine(tree)
    assert suggested() == []
    tree.write({"lockstep.toml": ""})
    assert suggested() == [("gate.cpp::supports", "arms.cu::compute")]
    assert 'gate = "gate.cpp::supports"' in tree.run("discover").out


def test_a_long_table_of_macros_is_followed_by_the_first_run_that_meets_it(tree):
    rows = "".join(f"    ROW({n});\n" for n in range(1200))
    table = f"#define ROW(n) note(n)\nvoid tune(tensor * t) {{\n{rows}{F32.replace('src', 't')}}}\n"
    found = messages(engine(tree, "true", "tune(dst);").write({"tune.cu": table}))
    assert [(rule, severity) for rule, severity, _ in found] == [("uncovered-variant", "error")]
