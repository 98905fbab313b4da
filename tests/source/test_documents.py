import pytest

from lockstep.core.errors import UnreadableError
from lockstep.source.calls import calls, parameters
from lockstep.source.locals import bound_names
from lockstep.source.reader import find_problem, parse_document

FUNCTIONS = {
    "k.py": (
        "class K:\n  @jit\n  def run(self):\n    def inner(): pass\nasync def main(): ...\n",
        ["K.run", "K.run.inner", "main"],
    ),
    "bounds.cu": ('extern "C" __global__ __launch_bounds__((N + 1) * 32) void k(int n) {}', ["k"]),
    "class.cu": (
        "template <class T> struct S : Base<max(A, B)> {\n  DEVICE_INLINE void operator()(T t) {}\n"
        "  S(int n) : n_(n) {}\n};\nvoid S<T>::run() const {}",
        ["S::operator()", "S::S", "S::run"],
    ),
    "branches.cu": ("#if A\nvoid k(int a)\n#else\nvoid k(long a)\n#endif\n{ go(a); }", ["k"]),
    "macro.cu": (
        "#define STEP(x) \\\n  do { go(x); } while (0)\nvoid k() { EACH(i) { f(); } }",
        ["STEP", "k"],
    ),
    "unparsable.cu": ("void k(int n) { @@ ?? ; go(n); }\nvoid next() {}", ["k", "next"]),
    "k.rs": ("impl<T> Go for K<T> {\n  #[inline]\n  pub fn run(&self) {}\n}", ["K::run"]),
}


@pytest.mark.parametrize("path", FUNCTIONS)
def test_functions(path):
    text, names = FUNCTIONS[path]
    assert [function.name for function in parse_document(text, path).functions] == names


def outline(text, path):
    return [f"{s.depth} {' '.join(s.tokens)}" for s in parse_document(text, path).statements]


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        ("if (a) b(); else c();", ["0 if ( a )", "1 b ( ) ;", "0 else", "1 c ( ) ;"]),
        (
            "for (;;) { int a[] = {1, 2,}; }",
            ["0 for ( ; ; ) {", "1 int a [ ] = { 1 , 2 } ;", "1 }"],
        ),
        ("a;\x1c\n#if B", ["0 a ;", "0 # if B"]),
        ("MAKE(a)\nMAKE(b)\n", ["0 MAKE ( a )", "0 MAKE ( b )"]),
        ('f("; // {"); /* g(); */', ['0 f ( "; // {" ) ;']),
    ],
)
def test_statements(text, statements):
    assert outline(text, "k.cu") == statements


def test_statements_know_their_branch_and_closers_their_opener():
    text = "#if A\n#if B\nx;\n#endif\n#else\ny;\n#endif\nz;"
    outer, inner, x, inner_end, other, y, end, z = parse_document(text, "k.c").statements
    assert [s.branch for s in (inner, x, y, z)] == [outer, inner, other, None]
    assert [s.opener for s in (inner_end, other, end)] == [inner, outer, outer]


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("k.py", "a, (b, c.d) = e", {"a", "b"}),
        ("k.py", "for i, j in f(k=1): pass", {"i", "j"}),
        ("k.py", "x[i] = y", set()),
        ("k.cu", "const float *a = b * c, *d;", {"a", "d"}),
        ("k.cu", "total = a * b;", set()),
        ("k.cu", "auto const& [a, b] = c[d];", {"a", "b"}),
        ("k.cu", "void f(int a MORE_PARAMS) { g(a); }", {"a"}),
        ("k.cu", "void f(const index TILE_N) { g(TILE_N); }", {"TILE_N"}),
        ("k.rs", "let mut a = b;", {"a"}),
    ],
)
def test_bound_names(path, text, names):
    assert bound_names(parse_document(text, path).statements[0]) == names


def test_a_launch_with_a_grid_is_a_call():
    [launch] = calls(parse_document("ops.kernel[(n[0],)](a, b)", "k.py").statements[0])
    assert (launch.callee, len(launch.arguments)) == ("ops.kernel", 2)


def test_calls_and_parameters():
    document = parse_document(
        "void k(Map<int, T> a, int b) { ns::go<4><<<g, b>>>(a, f(b, 1)); }", "k.cu"
    )
    assert [item.words[-1] for item in parameters(document.functions[0])] == ["a", "b"]
    found = [(call.callee, len(call.arguments)) for call in calls(document.statements[1])]
    assert found[-1] == ("f", 2)


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [("k.py", "x = 1\ny = f(\ndef g(): pass", 2), ("k.cu", "\nvoid k() {\n if (a) {\n}", 2)],
)
def test_half_written_text_is_read_and_its_flaw_is_known(path, text, line):
    document = parse_document(text, path)
    assert document.line_at(document.problem.offset) == line


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("k.py", "".join(f"{' ' * n}if x:\n" for n in range(600)), "nested more than 200"),
        ("k.cu", "f" + "(" * 300, "nested more than 200"),
        ("k.rs", "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", "merge conflict"),
    ],
    ids=["indents", "brackets", "markers"],
)
def test_what_cannot_be_read_is_refused_by_name(path, text, cause):
    with pytest.raises(UnreadableError, match=f"{path}:\\d+ .*{cause}"):
        parse_document(text, path)


@pytest.mark.parametrize(
    "text", ["x = f(a[1])\n", "x = f(a\n", "x = a)(\n", "if x:\n", "if x:\n\ty = ')'\n"]
)
def test_the_quick_look_for_a_problem_agrees_with_a_full_reading(text):
    assert find_problem(text, "k.py") == parse_document(text, "k.py").problem


def test_a_documents_names_are_those_outside_strings_and_comments():
    document = parse_document("größe = f(a.b, 'no')→c  # none", "k.py")
    assert document.names - {"ss"} == {"größe", "f", "a", "b", "c"}
