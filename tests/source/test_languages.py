import pytest

from lockstep.source.languages import fence_name, is_evaluated, is_source
from lockstep.source.locals import local_names
from lockstep.source.reader import parse_document


def outline(text, path):
    document = parse_document(text, path)
    assert document.problem is None
    return [f"{s.depth} {' '.join(s.code.split())}" for s in document.statements]


def names(text, path):
    return [function.name for function in parse_document(text, path).functions]


@pytest.mark.parametrize(
    ("path", "source", "evaluated", "fence"),
    [
        ("a/k.CU", True, True, "cuda"),
        ("k.mm", True, True, "objc"),
        ("k.comp", True, False, "glsl"),
        ("k.wgsl", True, False, "wgsl"),
        ("k.py.jinja", True, False, "python"),
        ("k.h.in", True, False, "cpp"),
        ("v1.2/k.tmpl", True, False, ""),
        ("config.cmake.in", False, False, ""),
        ("lib.pc.in", False, False, ""),
        ("page.html.j2", False, False, ""),
        (".h", False, False, ""),
    ],
)
def test_what_a_name_tells(path, source, evaluated, fence):
    assert (is_source(path), is_evaluated(path), fence_name(path)) == (source, evaluated, fence)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("using T = {{ dtype }};\n", "c"),
        ("{{ header() }}\n    x = tl.load(p)\n", "python"),
        ("fn put(v: vec4<f32>) {\n  out[0] = v;\n}\n", "wgsl"),
        ("pub fn put(v: f32) {\n  go(v);\n}\n", "rust"),
    ],
)
def test_a_bare_template_is_placed_by_its_content(text, language):
    document = parse_document(text, "k.jinja")
    assert document.language.name == language
    assert document.statements


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("MANIFEST.in", "include README.md\nrecursive-include src *.cu\n"),
        ("chat.jinja", "{% for m in messages %}\n<|user|>{{ m.text }} (be brief\n{% endfor %}\n"),
        ("plot.m", "function y = f(x)\n% scale (twice\ny = x' * 2;\nend\n"),
    ],
)
def test_what_is_no_code_has_no_statements(path, text):
    assert outline(text, path) == []


FUNCTIONS = {
    "k.metal": (
        'template <typename T>\n[[host_name("a(b)")]] [[kernel]] void scan(\n'
        "  device T* x [[buffer(0)]]) {}\nstruct Tile { void load() const thread {} };",
        ["scan", "Tile::load"],
    ),
    "k.comp": (
        "layout (binding = 0) readonly buffer A { float a[]; };\nvoid main() { go(); }",
        ["main"],
    ),
    "k.cl": (
        "#ifdef WIDE\nkernel void wide(\n#else\nkernel void thin(\n#endif\n int n) { go(n); }",
        ["thin"],
    ),
    "k.wgsl": (
        "@compute @workgroup_size(64)\nfn main(@builtin(workgroup_id) id: vec3<u32>) { go(); }",
        ["main"],
    ),
    "k.m": (
        "@implementation Pool\n- (id<Buffer>)take:(int)n from:(id)q {\n  return nil;\n}\n"
        "+ (void)reset {}\n@end\nvoid run(void) { @autoreleasepool { [p take:1]; } }",
        ["take", "reset", "run"],
    ),
    "k.cu.jinja": (
        "{{ prelude }}\n__global__ void {{ name }}_loop({{ T }}* x) { go(x); }",
        ["name_loop"],
    ),
    "k.py.j2": ("def {{name}}(x):\n    return x\n", ["name"]),
    "k.c.in": ("void scan_${ISA.lower()}_u${N // 4}(int n) { go(n); }", ["scan_ISA_lower_uN_4"]),
    "members.cpp": (
        "class LIB_API Pool : public Base {\n  Pool() : n_{0} {}\n  ~Pool() {}\n};\n"
        "template <class T> Ring<T>::~Ring() {}\nstatic struct Tile make(int n) { return t; }\n"
        "template <int N = half(8)> struct Plan { int next() { return N; } };\n"
        "struct ALIGNED(16) Pair { int a; };\nauto twice = [](int a) { return a; };",
        ["Pool::Pool", "Pool::~Pool", "Ring::~Ring", "make", "Plan::next"],
    ),
    "operators.cpp": (
        "struct A { int operator[](int i) { return i; } };\nint B::operator[](int i) { return i; }",
        ["A::operator[", "B::operator[]"],
    ),
}


@pytest.mark.parametrize("path", FUNCTIONS)
def test_functions(path):
    text, expected = FUNCTIONS[path]
    assert names(text, path) == expected
    assert parse_document(text, path).problem is None


STATEMENTS = {
    "k.comp": (
        "${declare(B, 'w')}\n[[unroll]] for (i = 0; i < n; ++i) { a[i] = 0; }",
        [
            "0 ${declare(B, 'w')}",
            "0 [[unroll]]",
            "0 for (i = 0; i < n; ++i) {",
            "1 a[i] = 0;",
            "1 }",
        ],
    ),
    "k.metal": (
        "FOR_UNROLL (short j = 0; j < 4; ++j) { go(j); }",
        ["0 FOR_UNROLL (short j = 0; j < 4; ++j) {", "1 go(j);", "1 }"],
    ),
    "k.wgsl": (
        "struct P {\n a: array<u32, 4>,\n b: f32\n}\n#ifdef X\nif (a) && b { loop {} }\n#endif",
        [
            *("0 struct P {", "1 a: array<u32, 4>,", "1 b: f32", "1 }", "0 #ifdef X"),
            *("0 if (a) && b {", "1 loop {", "2 }", "1 }", "0 #endif"),
        ],
    ),
    "k.cu.jinja": (
        "{# don't { #}\n{% if wide %}\nif (a) {\n{% else %}\nif (b) {\n{% endif %}\n"
        "f({{ n // 2 }}{% if x %}, 1{% endif %});\n}\ng({{ v | join(';') }});",
        [
            *("0 {% if wide %}", "0 if (a) {", "1 {% else %}", "0 if (b) {", "1 {% endif %}"),
            *("1 f({{ n // 2 }}{% if x %}, 1{% endif %});", "1 }", "0 g({{ v | join(';') }});"),
        ],
    ),
    "k.c.in": (
        "$if N // 2:\n  while (a) {\n$else:\n  while (b) {\n    go(@WIDTH@);\n  }\nend();",
        [
            *("0 $if N // 2:", "0 while (a) {", "1 $else:", "0 while (b) {"),
            *("1 go(@WIDTH@);", "1 }", "0 end();"),
        ],
    ),
    "k.py.jinja": (
        "def f():\n{%- if wide %}\n    a = {{ n }}\n{%- endif %}\n    b()\n",
        ["0 def f():", "1 {%- if wide %}", "1 a = {{ n }}", "1 {%- endif %}", "1 b()"],
    ),
}


@pytest.mark.parametrize("path", STATEMENTS)
def test_statements(path):
    text, expected = STATEMENTS[path]
    assert outline(text, path) == expected


def test_a_templates_branches_are_known_like_the_preprocessors():
    text = "{% if a %}\nx;\n{% else %}\ny;\n{% endif %}\nz;"
    first, x, second, y, _, z = parse_document(text, "k.cu.jinja").statements
    assert [x.branch, y.branch, z.branch] == [first, second, None]


def test_only_a_tag_excuses_an_open_block():
    assert parse_document("void main() {\n go();\n", "k.comp").problem
    assert not parse_document("void main() {\n go();\n${END}\n", "k.comp").problem


def test_a_shader_binds_parameters_and_variables():
    text = "fn main(@builtin(workgroup_id) id: vec3<u32>) { var i = id.x; let n = 2u; out = n; }"
    assert local_names(parse_document(text, "k.wgsl").statements) == {"id", "i", "n"}
