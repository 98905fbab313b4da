from textwrap import dedent, indent

import pytest

FRAMES = {
    "rs": "{}\n#[test]\nfn test_same() {{\n{}\n}}\n",
    "py": "import pytest\n{}\ndef test_same(card):\n{}\n",
    "cc": '#include "support.h"\n{}\nTEST_F(Gemv, Same) {{\n{}\n}}\n',
}
SUPPORT = {
    "src/lib.rs": """
        macro_rules! card_or_skip {
            () => { card_or_skip!(0) };
            ($n:expr $(, $why:tt)*) => { match open($n) { Some(c) => c, None => return } };
        }
        macro_rules! same { ($a:expr, $b:expr) => { assert_eq!($a, $b) }; }
        pub fn gemv(n: usize) { assert!(n > 0); }
    """,
    "tests/helpers.py": """
        import pytest
        def need_card():
            if not probe(): pytest.skip("no card")
        def agree(a, b):
            assert a == b
        def agree_if_possible(a, b):
            if not probe(): return
            assert a == b
    """,
    "include/support.h": """
        #ifndef SUPPORT_H
        #define SUPPORT_H
        #define NEED_CARD(n) do { if (cards() < (n)) { \\
            std::cerr << "no card"; return; } } while (0)
        #define NEED_ONE if (!cards()) return
        #define SKIP_WITHOUT_CARD() if (!cards()) GTEST_SKIP() << "no card"
        #define CUDA_CHECK(x) do { if (x) abort(); } while (0)
        inline bool present() { return true; }
        #endif
    """,
}

SILENT = [
    ("py", 'assert (a() == b(), "differ")'),
    ("cc", "class Base { void Run() { if (!card) return; EXPECT_EQ(a(), b()); } };\n---\nRun();"),
    ("py", "@mark.parametrize('card', [2, 8])\n---\nif card < 4: return\nassert a()"),
    ("rs", 'if !Path::new("/m").exists() { return; } assert_eq!(a(), b());'),
    ("rs", "let c = card_or_skip!(); assert_eq!(a(c), b(c));"),
    ("rs", "if let Some(c) = open(0) { assert_eq!(a(c), b(c)); }"),
    ("rs", 'match open(0) { Ok(c) => assert!(c.ok), Err(e) => eprintln!("{e}") }'),
    ("rs", "if none() { return Ok(()); } assert!(a()?); Ok(())"),
    ("rs", '#[cfg(feature = "gpu")] { assert!(a()); }'),
    ("rs", "for p in paths() { if !p.exists() { continue; } assert!(a(p)); }"),
    ("rs", "open(0).unwrap(); gemv(1);"),
    ("rs", 'let c = open(0).expect("card"); assert!(true);'),
    ("rs", 'if !there() { panic!("no model") } if none() { return } assert!(a());'),
    ("rs", "fn run() { if none() { return; } assert!(a()); }\n---\nrun();"),
    ("py", "if not torch.cuda.is_available(): return\nassert a() == b()"),
    ("py", "if card: assert a() == b()"),
    ("py", "try:\n    import cupy\nexcept ImportError:\n    return\nassert a() == b()"),
    ("py", "try:\n    assert a() == b()\nexcept Exception as e:\n    print(e)"),
    ("py", "with contextlib.suppress(OSError):\n    assert a() == b()"),
    ("py", "from helpers import agree_if_possible\n---\nagree_if_possible(a(), b())"),
    ("py", "torch.allclose(a(), b())"),
    ("py", "return a() == b()"),
    ("py", "if not card: pytest.skip('no')\nif not os.path.exists(P): return\nassert a()"),
    ("py", "def inner():\n    assert a()"),
    ("cc", "if (!present()) return; EXPECT_EQ(a(), b());"),
    ("cc", "NEED_CARD(1); EXPECT_EQ(a(), b());"),
    ("cc", "NEED_ONE; ASSERT_TRUE(a());"),
    ("cc", 'if (!cards()) { SUCCEED() << "no card"; return; } EXPECT_EQ(a(), b());'),
    ("cc", "#ifdef HAVE_GPU\nEXPECT_EQ(a(), b());\n#endif"),
    ("cc", "CUDA_CHECK(run());"),
    ("cc", "try { EXPECT_EQ(a(), b()); } catch (...) {}"),
    ("cc", "if (!cards()) exit(0); EXPECT_EQ(a(), b());"),
]

SOUND = [
    ("cc", "class Base { void Run() { EXPECT_EQ(a(), b()); } };\n---\nRun();"),
    ("cc", "class Gemv { void Run() { EXPECT_EQ(a(), b()); } };\n---\nRun();"),
    ("rs", "fn run() -> Result<()> { let k = open()?; assert!(k); Ok(()) }\n---\nrun()?; Ok(())"),
    (
        "py",
        "@mark.parametrize('card', [1, 2])\n---\nif card < 2: assert a()\nelif card: assert b()",
    ),
    ("py", "@mark.parametrize('card,n', [(8, 1)])\n---\nif card < 4: return\nassert a()"),
    ("rs", "for n in sizes() { for m in 0..n { assert_eq!(a(m), b(m)); } }"),
    ("rs", "for (i, x) in a().iter().enumerate() { if i % 2 == 0 { continue; } assert!(x); }"),
    ("rs", "for n in [1, 2] { if n == 1 { continue; } assert!(a(n)); }"),
    ("rs", "let mut n = 0; while n < size() { assert!(a(n)); n += 1; }"),
    ("rs", "assert!(a()); if none() { return; } assert!(b());"),
    ("rs", 'let Some(c) = open(0) else { panic!("no card") }; same!(a(c), b(c));'),
    ("rs", 'let c = open(0)?; if none() { return Err("no".into()); } assert!(a(c)); Ok(())'),
    ("rs", "let f = |n| { if n == 0 { return 1; } n }; assert_eq!(f(1), 1);"),
    ("rs", "a().iter().for_each(|x| assert!(*x));"),
    ("rs", 'if a() != b() { panic!("differ"); }'),
    ("rs", "approx::assert_relative_eq!(a(), b());"),
    ("rs", "fn size() -> u8 { if big() { return 9; } 1 }\n---\nassert!(a(size()));"),
    ("py", "if not card: pytest.skip('no')\nassert a() == b()"),
    ("py", "if not card:\n    pytest.skip('no')\n    return\nassert a() == b()"),
    ("py", "if not card: raise unittest.SkipTest('no')\nnp.testing.assert_allclose(a(), b())"),
    ("py", "from pytest import skip as later\n---\nif not card: return later('no')\nassert a()"),
    ("py", "cupy = pytest.importorskip('cupy')\ntorch.testing.assert_close(a(), b())"),
    ("py", "from helpers import agree, need_card\n---\nneed_card()\nagree(a(), b())"),
    ("py", "if card: assert a()\nelse: self.assertEqual(a(), b())"),
    ("py", "with pytest.raises(ValueError):\n    a()"),
    ("py", "try:\n    assert a()\nfinally:\n    close()"),
    ("py", "for x in a():\n    if x != 1: pytest.fail('differs')"),
    ("py", "def ref(x):\n    if x: return 1\n    return 0\nassert ref(card)"),
    ("cc", 'if (!cards()) GTEST_SKIP() << "no card"; EXPECT_EQ(a(), b());'),
    ("cc", 'if (!cards()) { GTEST_SKIP(); return; } EXPECT_NEAR(a(), b(), 0) << "differ";'),
    ("cc", "SKIP_WITHOUT_CARD(); for (int i = 0; i < size(); ++i) ASSERT_EQ(a(i), b(i));"),
    ("cc", 'if (!cards()) { FAIL() << "no card"; } EXPECT_THAT(a(), Eq(b()));'),
    ("cc", 'if (!cards()) { ADD_FAILURE() << "no card"; return; } EXPECT_TRUE(a());'),
    ("cc", "void Agree() { EXPECT_EQ(a(), b()); }\n---\nASSERT_NO_FATAL_FAILURE(Agree());"),
    ("cc", "auto f = [](int n) { return n; }; for (auto x : a()) EXPECT_EQ(f(x), x);"),
]


def suite(tree, suffix, code, more=""):
    before, _, body = dedent(code).rpartition("---\n")
    path = f"tests/parity.{suffix}"
    text = FRAMES[suffix].format(before, indent(body, "    "))
    rules = f'[parity.gemv]\ntests = ["{path}::*"]\n{more}'
    return tree.write(SUPPORT | {"lockstep.toml": rules, path: text})


@pytest.mark.parametrize(("suffix", "code"), SILENT)
def test_silent(tree, suffix, code):
    [finding] = suite(tree, suffix, code).loud()
    assert finding["rule"] == "silent-skip"
    assert finding["sites"][0]["path"] == f"tests/parity.{suffix}"
    assert finding["sites"][0]["symbol"] == ("Gemv.Same" if suffix == "cc" else "test_same")


@pytest.mark.parametrize(("suffix", "code"), SOUND)
def test_sound(tree, suffix, code):
    assert suite(tree, suffix, code).findings() == []


def test_a_closure_that_a_helper_may_not_run(tree):
    helper = "pub fn with_card(f: impl Fn(Card)) { if let Ok(card) = open() { f(card) } }"
    suite(tree, "rs", "with_card(|card| assert_eq!(a(card), b(card)));")
    assert [f["rule"] for f in tree.write({"src/card.rs": helper}).loud()] == ["silent-skip"]


def test_a_return_that_a_visible_skip_forestalls_is_a_note(tree):
    mark = '@pytest.mark.skipif(not probe(), reason="no card")\n---\n'
    [finding] = suite(tree, "py", mark + "if not probe(): return\nassert a() == b()").findings()
    assert finding["severity"] == "note"


def test_it_names_a_hard_coded_path(tree):
    code = """
        const MODEL: &str = "/data/model.bin";
        ---
        let model = Path::new(MODEL);
        if !model.exists() { return; }
        assert!(a());
    """
    out = suite(tree, "rs", code).run("check").out
    assert "model.exists()" in out
    assert "the hard-coded path /data/model.bin" in out


def test_it_shows_the_return_inside_a_macro(tree):
    [finding] = suite(tree, "cc", "NEED_CARD(1);\nEXPECT_EQ(a(), b());").loud()
    assert [(s["path"], s["line"]) for s in finding["related"]] == [("include/support.h", 4)]
    assert "cards()" in tree.run("check").out


def test_no_assertion_is_said_plainly(tree):
    [finding] = suite(tree, "py", "a()").loud()
    assert finding["message"] == "test_same has no assertion"


def test_an_ignored_test_is_a_note(tree):
    [finding] = suite(tree, "rs", "#[ignore]\n---\nif none() { return; } assert!(a());").findings()
    assert (finding["rule"], finding["severity"]) == ("silent-skip", "note")


def test_each_sibling_has_to_be_called(tree):
    code = "def reference(): return ops.gemv_row()\n---\nassert reference() == reference()"
    [finding] = suite(tree, "py", code, 'siblings = ["gemv_row", "a.cu::gemv_batched"]').loud()
    assert finding["message"] == "no test of parity.gemv calls a.cu::gemv_batched"
    tree.edit("tests/parity.py", "== reference()", "== launch('gemv_batched')")
    assert tree.findings() == []


@pytest.mark.parametrize(
    ("place", "hint"),
    [("tests/parity.py::test_sane", "test_same"), ("tests/parrity.py", "tests/parity.py")],
)
def test_a_table_that_matches_nothing_stops_the_run(tree, place, hint):
    suite(tree, "py", "assert a()").edit("lockstep.toml", "tests/parity.py::*", place)
    result = tree.run("check")
    assert result.code == 2
    assert f"did you mean `{hint}`?" in result.out + result.err
