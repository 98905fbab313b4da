"""The SM107 scheduler incident, on the releases of cudnn-frontend in which it happened."""

import ast
import shutil

import pytest

from tests.releases import cudnn_frontend

KERNELS = "cudnn/sdpa/fwd/kernels"
LAGGING = f"{KERNELS}/prefill_d128_fp8_sm107.py"
ROW = "sdpa_fwd_prefill_sm107_fp8"
GROUPS = ("tmaldg", "tmastg", "mma", "softmax", "correction")
FUNCTIONS = {"_kernel", *(f"_{group}_warp_group" for group in GROUPS)}
PACK = ("--config", "cudnn-frontend")


def copy_release(tree, version, folder="."):
    shutil.copytree(cudnn_frontend(version) / "cudnn", tree.root / folder / "cudnn")
    return tree


def about_the_row(findings):
    return [f for f in findings if (f["row"], f["feature"]) == (ROW, "lpt-l2")]


def test_unported_and_gated_off_is_a_note(tree):
    (finding,) = about_the_row(tree.findings("--root", cudnn_frontend("1.28.0"), *PACK))
    assert (finding["rule"], finding["severity"]) == ("unported-feature", "note")
    assert {site["symbol"] for site in finding["sites"]} == FUNCTIONS


@pytest.mark.parametrize("folder", ["", "python/"], ids=["wheel", "git"])
def test_unported_and_advertised_is_an_error(tree, folder):
    table = f"{folder}cudnn/sdpa/fwd/engines.py"
    gate = "frozenset({SCHED_NATURAL}) if rubin_row"
    copy_release(tree, "1.28.0", folder).edit(table, gate, gate.replace("rubin_row", "False"))
    (finding,) = about_the_row(tree.findings(*PACK))
    assert (finding["rule"], finding["severity"]) == ("ungated-feature", "error")
    assert {site["path"] for site in finding["sites"]} == {folder + LAGGING}
    assert (table, 691) in [(site["path"], site["line"]) for site in finding["related"]]


def test_ported_and_still_gated_off_is_a_stale_gate(tree):
    found = about_the_row(tree.findings("--root", cudnn_frontend("1.29.0"), *PACK))
    (finding,) = [f for f in found if f["severity"] != "note"]
    assert (finding["rule"], finding["severity"]) == ("stale-gate", "warning")
    assert "(128, 128)" in finding["message"]


def test_symbols_alone_find_the_gap_and_fall_silent_after_the_port(tree):
    def findings(version, pattern):
        rules = f"""
            [family.fp8]
            pattern = "{KERNELS}/{pattern}"
            targets = ["sm100", "sm107"]
            [feature.lpt]
            symbols = ["SCHED_LPT*", "qh_per_kh"]
        """
        tree.write({"rules.toml": rules})
        return tree.loud("--root", cudnn_frontend(version), "--config", tree.root / "rules.toml")

    (finding,) = findings("1.28.0", "prefill_d128_fp8_{target}.py")
    assert {site["symbol"] for site in finding["sites"]} == FUNCTIONS
    assert findings("1.29.0", "{target}/prefill_d128_fp8.py") == []


def threading_of(text):
    """Which functions take the two names, and how many calls of each kind pass both."""
    needed, nodes = {"qh_per_kh", "seqlen_kv"}, list(ast.walk(ast.parse(text)))
    functions = [n for n in nodes if isinstance(n, ast.FunctionDef) and n.name in FUNCTIONS]
    calls = [(ast.unparse(n.func), n) for n in nodes if isinstance(n, ast.Call)]
    return (
        {f.name for f in functions if needed <= {argument.arg for argument in f.args.args}},
        [name for name, c in calls if name in FUNCTIONS and needed <= {k.arg for k in c.keywords}],
        sum(
            "_decode_" in name and needed == set(map(ast.unparse, c.args[-2:])) for name, c in calls
        ),
    )


def test_the_port_threads_what_the_next_release_does(tree):
    before = copy_release(tree, "1.28.0").read(LAGGING)
    port = ("port", *PACK, "--feature", "lpt-l2", "--to", "sm107", "--write")
    tree.run(*port)
    after = tree.read(LAGGING)
    shipped = cudnn_frontend("1.29.0") / KERNELS / "sm107/prefill_d128_fp8.py"
    assert threading_of(after) == threading_of(shipped.read_text(encoding="utf-8"))
    assert after.lower().count("split") == before.lower().count("split")
    assert [f["rule"] for f in about_the_row(tree.findings(*PACK))] == ["stale-gate"]
    tree.run(*port)
    assert tree.read(LAGGING) == after
