import pytest

from lockstep.source.embedded import parse_embedded

KERNEL = [(2, "void scale(float* x) {"), (3, "x[0] *= 2;"), (4, "sync();"), (5, "}")]
HOLDERS = {
    "plain.py": 'S = """\nvoid scale(float* x) {\n  x[0] *= 2; // it\'s "x"\n  sync();\n}\n"""',
    "formatted.py": 'go(f"""\nvoid scale(float* x) {{\n  x[0] *= 2;\n  sync();\n}}\n""")',
    "later.py": "S = r'''\nvoid scale(float* x) {{\n  x[0] *= 2;\n  sync();\n}}'''.format()",
    "raw.cpp": 'auto s = R"cu(\nvoid scale(float* x) {\n  x[0] *= 2;\n  sync();\n})cu";\nint a;',
    "run.cpp": 's =\n"void scale(float* x) {\\n"\n"  x[0] *= 2;\\n" // why\n"sync();\\n"\n"}";',
    "run.py": 's = (\n"void scale(float* x) {\\n"\nf"  x[0] *= 2;\\n"\n"sync();\\n"\n"}")',
    "raw.rs": 'const S: &str = r#"\nvoid scale(float* x) {\n  x[0] *= 2;\n  sync();\n}"#;',
}


def read(text, path):
    return [(s.line, " ".join(s.code.split())) for s in parse_embedded(text, path).statements]


@pytest.mark.parametrize("path", HOLDERS)
def test_code_is_read_on_the_lines_of_its_file(path):
    text = HOLDERS[path]
    document = parse_embedded(text, path)
    assert read(text, path) == KERNEL
    assert [function.name for function in document.functions] == ["scale"]
    assert len(document.code) == len(document.masked_text) == len(text)
    assert document.statements[2].start == text.index("sync")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('f"""\nvoid k_{dtype}({T}* x) {{\n  {prelude}\n  x[{n}] = 0;\n}}"""', "k_dtype"),
        ('"""\nvoid k_{{ T }}(int* x) {\n{% if a %}\n  x[{{ n }}] = 0;\n{% endif %}\n}"""', "k_T"),
    ],
)
def test_fields_and_tags_end_no_statement(text, name):
    document = parse_embedded(f"s = {text}", "k.py")
    [store] = [statement for statement in document.statements if statement.line == 4]
    assert (store.symbol, store.tokens[0], store.tokens[-1]) == (name, "x", ";")


def test_a_fragment_leaves_no_block_open_for_the_next_string():
    text = 'a = """\nvoid k() {\n  go();\n"""\nb = """\nx = 1;\ny = 2;\n"""'
    assert [s.symbol for s in parse_embedded(text, "k.py").statements] == ["k", "k", None, None]


def test_escaped_quotes_make_a_string_inside():
    text = 'auto s = "log(\\"a; {\\");\\n"\n"go();\\n";'
    assert [line for line, _ in read(text, "k.cpp")] == [1, 2]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("none.py", "x = 1\n"),
        ("one_step.py", 's = """\nx = 1;\n"""'),
        ("docstring.py", 'def f():\n    """\n    x = 1;\n    go(x);\n    """'),
        ("prose.py", 's = """\nSet a = 1;\nset b = 2;\nand then\nwait for\nthe end\n"""'),
        ("ptx.py", 'asm("""\n.reg .b32 a;\nmov.b32 a, $1;\nadd.s32 $0, a, a;\n""")'),
        ("assembly.cu", 'asm volatile("r0 = add(r1, r2);\\n"\n"r3 = add(r0, r2);\\n");'),
    ],
)
def test_other_strings_are_no_code(path, text):
    assert parse_embedded(text, path) is None
