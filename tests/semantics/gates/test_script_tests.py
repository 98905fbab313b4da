"""Parity tests that are programs, and pass by exiting with 0."""

from textwrap import dedent, indent

import pytest

FRAMES = {
    "py": 'import sys\n{}\ndef main():\n{}\n\nif __name__ == "__main__":\n    sys.exit(main())\n',
    "cu": "#include <cstdio>\n{}\nint main(int argc, char** argv) {{\n{}\n}}\n",
}
CHECK = "#define CUDA_CHECK(x) do { if ((x) != cudaSuccess) exit(1); } while (0)\n---\n"
TALLY = (
    "static int failures = 0;\n#define CHECK(c) do { if (!(c)) ++failures; } while (0)\n"
    "void rows() { %s CHECK(a() == b()); }\n---\nrows(); return failures ? 1 : 0;"
)
RUN = "bool run() { if (!cards()) return %s; return a() == b(); }\n---\nreturn run() ? 0 : 1;"
DEVICES = "int n = 0; for (int i = 0; i < size(); ++i) { %s if (f(i) != g(i)) n++; } return n;"

# The code of each holds the line that the finding has to show.
SILENT = [
    ("py", "if not gpu(): return 0\nreturn int(a() != b())", "gpu()"),
    ("py", "if not gpu(): return\nif a() != b(): return 1", "gpu()"),
    ("py", "if not zork(): sys.exit()\nassert a() == b()", "zork()"),
    ("py", "if not zork(): raise SystemExit(0)\nraise SystemExit(a() != b())", "zork()"),
    ("py", "if not zork(): raise SystemExit\nassert a() == b()", "zork()"),
    ("py", "if frob(): return 1\nif not gpu(): return 0\nreturn 0 if f() else 1", "gpu()"),
    ("py", "if frob(): return 1\nif not gpu(): return 0\nassert f()", "gpu()"),
    ("py", "assert exists(P)\nif not gpu(): return 0\nassert f()", "gpu()"),
    ("py", "check_device()\nif not zork(): return 0\nassert f()", "zork()"),
    ("py", "if not os.path.exists(ref): return 0\nreturn not allclose(a(), ref)", "exists"),
    ("py", "if not parse_args().verify: return 0\nreturn not allclose(a(), b())", "verify"),
    ("py", "try:\n    import cupy\nexcept ImportError: sys.exit(0)\n---\nassert a()", "except"),
    ("py", "try:\n    if not allclose(a(), b()): return 1\nexcept OSError: pass", "except"),
    ("py", "bad = 0\nif gpu():\n    bad += a() != b()\nreturn bad", "def main"),
    ("cu", "if (!cards()) return 0;\nreturn a() != b();", "cards()"),
    (
        "cu",
        "if (!cards()) return EXIT_SUCCESS;\nreturn f() ? 0 : EXIT_FAILURE;",
        "cards",
    ),
    ("cu", "if (argc < 2) return 1;\nif (!cards()) std::exit(0);\nreturn f();", "cards()"),
    ("cu", 'if (getenv("QUICK_TESTS")) return 0;\nreturn f();', "getenv"),
    ("cu", "#ifdef HAVE_GPU\nif (a() != b()) return 1;\n#endif\nreturn 0;", "int main"),
    (
        "cu",
        CHECK + "int n = 0; CUDA_CHECK(cudaGetDeviceCount(&n));\nif (n == 0) return 0;\n"
        "for (int i = 0; i < 64; ++i) if (x[i] != y[i]) return 1;",
        "n == 0",
    ),
    (
        "cu",
        'for (int i = 1; i < argc; ++i) if (strcmp(argv[i], "-v")) return 1;\n'
        "if (!cards()) return 0;\nreturn f();",
        "cards()",
    ),
    ("cu", RUN % "true", "run() ?"),
    ("cu", TALLY % "if (!cards()) return;", "rows();"),
    ("cu", DEVICES % "\nif (!supported(i)) continue;\n", "continue"),
]

NEVER_FAILING = [
    ("py", "print(allclose(a(), b()))"),
    ("py", "if not gpu(): return 1\nprint(a() - b())\nreturn 0"),
    ("py", "if not zork(): return 77\nprint(a() - b())"),
    ("cu", CHECK + 'CUDA_CHECK(cudaMalloc(&p, 4)); puts(verify(p) ? "PASS" : "FAIL"); return 0;'),
]

SOUND = [
    ("py", "if not gpu(): return 77\nreturn int(a() != b())"),
    ("py", "if not gpu(): sys.exit('no card')\ntorch.testing.assert_close(a(), b())"),
    ("py", "if allclose(gpu(), cpu()): return 0\nreturn 1"),
    ("py", "if f(): return 0\nraise SystemExit(1)"),
    ("py", "if f() > parse_args().limit: return 1"),
    ("py", "if f() > 1e-3: return 1\nif not has_fp8(): return 0\nreturn g() > 1e-3"),
    ("py", "if args.list: return 0\nreturn f()"),
    ("py", "odd = []\nfor n in sizes():\n    if a(n) != b(n): odd.append(n)\nreturn bool(odd)"),
    ("py", "ok = True\nfor n in sizes():\n    ok &= f(n)\nreturn 0 if ok else 1"),
    ("py", "for n in sizes():\n    if n % 2: continue\n    if a(n) != b(n): return 1"),
    ("py", "return 0 if all(a(n) == b(n) for n in sizes()) else 1"),
    ("py", "try:\n    assert a() == b()\nexcept AssertionError:\n    return 1"),
    ("py", "try:\n    assert f()\nexcept OSError as why:\n    raise SystemExit(2) from why"),
    ("py", "return pytest.main([__file__])"),
    ("cu", "if (!cards()) return 77; assert(a() == b());"),
    ("cu", 'if (argc > 1 && !strcmp(argv[1], "--help")) return 0; return f();'),
    ("cu", CHECK + "int n = f(); CUDA_CHECK(cudaFree(p)); return n;"),
    ("cu", "if (fabs(a() - b()) > atol && fabs(a() / b()) > rtol) return 1;"),
    ("cu", "float* h = (float*)malloc(4); fill(h); return h[0] != 3;"),
    (
        "cu",
        "float m = 0; for (int i = 0; i < n; ++i) { float d = x[i] - y[i]; if (d > m) m = d; }"
        "return m > 0.001f;",
    ),
    ("cu", "int n = 0; for (auto x : a()) if (f(x)) { if (n < 9) show(x); ++n; } return n != 0;"),
    ("cu", "bool ok = true; for (auto x : a()) if (f(x)) { ok = false; break; } return !ok;"),
    ("cu", "if (argc > 1) return f(); else return g();"),
    (
        "cu",
        f"int t[] = {{{str([*range(999)])[1:-1]}}}; for (auto i : a()) if (f(i) != t[i]) abort();",
    ),
    ("cu", "return RUN_ALL_TESTS();"),
    ("cu", RUN % "false"),
    ("cu", TALLY % ""),
    ("cu", DEVICES % ""),
]


def suite(tree, files, place, more=""):
    return tree.write(files | {"lockstep.toml": f'[parity.gemv]\ntests = ["{place}"]\n{more}'})


def script(tree, suffix, code, more=""):
    before, _, body = dedent(code).rpartition("---\n")
    text = FRAMES[suffix].format(before, indent(body, "    "))
    return suite(tree, {f"parity.{suffix}": text}, f"parity.{suffix}", more)


@pytest.mark.parametrize(("suffix", "code", "shown"), SILENT)
def test_silent(tree, suffix, code, shown):
    [finding] = script(tree, suffix, code).loud()
    assert finding["message"] == "main can exit 0 before it compares anything"
    [site] = finding["sites"]
    assert shown in tree.read(site["path"]).splitlines()[site["line"] - 1]


@pytest.mark.parametrize(("suffix", "code"), NEVER_FAILING)
def test_never_failing(tree, suffix, code):
    [finding] = script(tree, suffix, code).loud()
    assert finding["message"] == "main exits 0 whatever the results are"


@pytest.mark.parametrize(("suffix", "code"), SOUND)
def test_sound(tree, suffix, code):
    assert script(tree, suffix, code).findings() == []


def test_it_names_what_the_skip_depends_on_and_no_more(tree):
    code = "if frob(): return 1\nif not gpu(): return 0\nreturn a() != b()"
    assert "that depends on: `gpu()` is false\n" in script(tree, "py", code).run("check").out


def test_an_exit_code_that_is_dropped(tree):
    script(tree, "py", "return int(a() != b())").edit("parity.py", "sys.exit(main())", "main()")
    assert "does not exit with what `main` returns" in tree.run("check").out


def test_a_main_that_returns_true_for_a_pass(tree):
    script(tree, "py", "if not gpu(): return False\nreturn a() == b()")
    assert len(tree.loud()) == 1
    assert tree.edit("parity.py", "exit(main())", "exit(0 if main() else 1)").findings() == []


def test_a_script_needs_no_main(tree):
    code = 'if __name__ == "__main__":\n    if gpu():\n        exit(a() != b())\n'
    [finding] = suite(tree, {"parity.py": code}, "parity.py").loud()
    assert finding["sites"][0]["symbol"] == "main"


@pytest.mark.parametrize(
    ("place", "flagged"),
    [
        ("t/*", ["t/test_script.py"]),
        ("t/bench.py", ["t/bench.py"]),
        ("t/test_both.py", []),
        ("t/test_both.py::main", ["t/test_both.py"]),
    ],
)
def test_which_programs_are_tests(tree, place, flagged):
    main = "def main():\n    run()\n"
    files = dict.fromkeys(("t/test_script.py", "t/bench.py"), main)
    suite(tree, files | {"t/test_both.py": f"def test_a():\n    assert a()\n{main}"}, place)
    assert [finding["sites"][0]["path"] for finding in tree.findings()] == flagged


def test_each_sibling_has_to_be_called(tree):
    [finding] = script(tree, "py", "return row() != 1", 'siblings = ["row", "batched"]').loud()
    assert finding["message"] == "no test of parity.gemv calls batched"
