import pytest

from tests.siblings.features.support import PYTHON, PYTHON_WITHOUT, SYMBOLS, pair


@pytest.mark.parametrize(
    ("suffix", "refusal"),
    [
        ("py", 'if softcap is not None:\n        raise NotImplementedError("no")'),
        ("py", "assert not softcap"),
        ("py", 'assert softcap == 0, "no"'),
        ("py", '_require(not softcap, "no")'),
        ("cu", "if (softcap > 0) return cudaErrorNotSupported;"),
        ("cu", 'if (softcap != 0) { fprintf(stderr, "no"); abort(); }'),
        ("cu", 'if (softcap) { throw std::runtime_error("no"); }'),
        ("cu", 'static_assert(!SOFTCAP, "no");'),
        ("cu", 'LIB_CHECK(softcap == 0, "no");'),
        ("cu", "\n#ifdef SOFTCAP\n#error no\n#endif"),
        ("cu", "switch (mode) { case SOFTCAP: abort(); default: break; }"),
        ("rs", 'if softcap > 0.0 { return Err(Error::new("no")); }'),
        ("rs", "if softcap.is_some() { unimplemented!() }"),
        ("rs", "assert!(!softcap);"),
        ("rs", 'match mode { Mode::SOFTCAP => panic!("no"), _ => {} }'),
    ],
)
def test_a_refusal_is_reported_as_one(tree, suffix, refusal):
    shape = {
        "py": "def run(x, softcap):\n    %s\n    store(x)\n",
        "cu": "int run(float x, float softcap) {\n  %s\n  store(x);\n}\n",
        "rs": "fn run(x: f32, softcap: f32) {\n    %s\n    store(x);\n}\n",
    }[suffix]
    work = "x = limit(x, softcap)" + ";" * (suffix != "py")
    (finding,) = pair(tree, shape % work, shape % refusal, suffix).findings()
    assert finding["message"] == "cap is refused by sm100, and implemented by sm90"
    assert finding["severity"] == "warning"


@pytest.mark.parametrize(
    ("condition", "refuses"),
    [
        ("PAGED or SOFTCAP", True),
        ("const(CFG.SOFTCAP > 1)", True),
        ("not (DENSE and (SOFTCAP == 1))", True),
        ("MODE in (PAGED, SOFTCAP)", True),
        ("PAGED and SOFTCAP", False),
        ("WIDE and (PAGED or SOFTCAP)", False),
        ("not (DENSE or not SOFTCAP)", False),
        ("not SOFTCAP", False),
    ],
)
def test_only_an_outright_refusal_outweighs_working_code(tree, condition, refuses):
    rules = 'advertised = { table = "t", field = "cap" }\n[table.t]\nsource = "t.toml::row"\n'
    sibling = f'{PYTHON}\nif {condition}:\n    raise ValueError("no")\n'
    pair(tree, PYTHON, sibling, feature=f'{SYMBOLS}\n{rules}kernels = "file"')
    tree.write({"t.toml": '[[row]]\nname = "new"\nfile = "attn_sm100.py"\ncap = true\n'})
    assert [f["rule"] for f in tree.findings()] == ["ungated-feature"] * refuses


def test_a_refusal_is_not_owed_to_a_sibling(tree):
    refusing = PYTHON_WITHOUT + '\nif SOFTCAP:\n    raise ValueError("no")\n'
    assert pair(tree, refusing, PYTHON_WITHOUT).findings() == []
