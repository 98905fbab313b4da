import pytest

from tests.siblings.features.support import (
    CALLS,
    LANGUAGES,
    PYTHON,
    PYTHON_WITHOUT,
    SYMBOLS,
    THREADED,
    UNTHREADED,
    anchors,
    pair,
)

GUARD = "    if softcap > 0:\n        scores = tanh(scores / softcap) * softcap\n"


@pytest.mark.parametrize(("suffix", "ahead", "behind"), LANGUAGES)
@pytest.mark.parametrize("lagging", ["sm100", "sm90"])
def test_one_finding_for_the_lagging_member(tree, suffix, ahead, behind, lagging):
    sources = (ahead, behind) if lagging == "sm100" else (behind, ahead)
    (finding,) = pair(tree, *sources, suffix).findings()
    assert (finding["rule"], finding["severity"]) == ("unported-feature", "error")
    assert finding["message"] == f"cap is missing from {lagging} in 2 functions"
    assert {site["path"] for site in finding["sites"]} == {f"attn_{lagging}.{suffix}"}
    assert len(finding["sites"]) == len(finding["related"]) >= 4


def test_each_kind_of_hunk_is_named(tree):
    (finding,) = pair(tree, PYTHON, PYTHON_WITHOUT).findings()
    assert anchors(finding) == [
        ("attend", "sm90 also takes softcap"),
        ("attend", "sm90 has a branch on softcap after this"),
        ("launch", "sm90 also takes softcap"),
        ("launch", "sm90 also passes softcap"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "symbol"),
    [
        (GUARD, "", "attend"),
        (", softcap=softcap", "", "launch"),
        ("def launch(q, k, softcap)", "def launch(q, k)", "launch"),
        ("softcap=softcap", "softcap_unused=0", None),
        ("tanh(scores / softcap) * softcap", "tanh(scores)", "attend"),
    ],
)
def test_a_half_done_port(tree, old, new, symbol):
    found = pair(tree, PYTHON, PYTHON.replace(old, new)).loud()
    assert [(f["severity"], f["sites"][0]["symbol"]) for f in found] == [("error", symbol)] * bool(
        symbol
    )


@pytest.mark.parametrize(
    "sibling",
    [
        PYTHON,
        PYTHON.replace("scores", "s"),
        PYTHON.replace("0.5, softcap=softcap", "0.25, softcap"),
        PYTHON.replace("0.5, softcap=softcap", "softcap=softcap, scale=0.5"),
        PYTHON.replace(GUARD, "").replace("    scores = scores *", GUARD + "    scores = scores *"),
        PYTHON.replace(GUARD, "    scores = capped(scores, softcap)\n"),
        PYTHON + "\ndef tune(softcap):\n    return table[softcap]\n",
        PYTHON.replace(GUARD, GUARD + '    print("cap", softcap)\n'),
        PYTHON.replace(GUARD, GUARD + "    assert softcap < 100\n"),
        PYTHON.replace(
            GUARD, GUARD + '    if softcap and k.paged:\n        raise ValueError("no")\n'
        ),
        PYTHON.replace(GUARD, GUARD + "    if PAGED:\n        prefetch(k, softcap)\n"),
        "from limits import SOFTCAP\n" + PYTHON,
        PYTHON + '\nif is_too_large(CONFIG, SOFTCAP):\n    raise ValueError("no")\n',
        PYTHON + '\nif is_too_large(SOFTCAP, CONFIG):\n    raise ValueError("no")\n',
        PYTHON + '\nif MODE not in (PLAIN, SOFTCAP):\n    raise ValueError("no")\n',
        PYTHON + '\nif SOFTCAP > 50:\n    raise ValueError("no")\n',
        PYTHON + "\nassert MODE in (PLAIN, SOFTCAP)\n",
    ],
)
def test_the_same_feature_written_differently_is_silent(tree, sibling):
    assert pair(tree, PYTHON, sibling).findings() == []


@pytest.mark.parametrize(
    "mention",
    ["from limits import SOFTCAP", "# softcap", 'NAME = "softcap"', 'log.info("no %s", SOFTCAP)'],
)
def test_a_mention_implements_nothing(tree, mention):
    (finding,) = pair(tree, PYTHON, f"{mention}\n{PYTHON_WITHOUT}").findings()
    assert (finding["severity"], len(finding["sites"])) == ("error", 4)


def test_one_targets_own(tree):
    assert pair(tree, PYTHON, PYTHON_WITHOUT, feature=f'{SYMBOLS}\nonly = "sm90"').findings() == []
    (finding,) = pair(tree, PYTHON, PYTHON_WITHOUT, feature=f'{SYMBOLS}\nonly = "sm9"').findings()
    assert "did you mean `sm90`" in finding["message"]


def test_a_feature_may_concern_some_families_only(tree):
    other = '\n[family.gemv]\npattern = "gemv_{target}.py"'
    pair(tree, PYTHON, PYTHON, feature=f'{SYMBOLS}\nfamilies = ["attn"]{other}')
    assert tree.write({"gemv_sm90.py": PYTHON, "gemv_sm100.py": PYTHON_WITHOUT}).findings() == []
    assert tree.edit("lockstep.toml", 'families = ["attn"]', "").loud()


def test_arguments_that_always_differ(tree):
    ahead = PYTHON.replace("store(scores)", "store(scores, hint=softcap)")
    assert pair(tree, ahead, PYTHON).loud()
    assert pair(tree, ahead, PYTHON, family='differs = ["hi*"]').findings() == []


def test_a_helper_belongs_to_the_hunk_that_calls_it(tree):
    ahead = PYTHON.replace("tanh(", "squash(") + "\ndef squash(x):\n    return x / (1 + abs(x))\n"
    (finding,) = pair(
        tree, ahead + "\ndef other(softcap):\n    go(softcap)\n", PYTHON_WITHOUT
    ).loud()
    defined = [label for _, label in anchors(finding) if "defines" in label]
    assert defined == ["sm90 also defines squash"]


def test_a_member_with_most_of_a_feature_gets_a_warning(tree):
    body = "".join(f"    step{n}(x, softcap)\n" for n in range(10))
    behind = f"def run(x, softcap):\n{body}"
    (finding,) = pair(tree, f"{behind}    finish(softcap)\n", behind).findings()
    assert finding["severity"] == "warning"
    assert finding["message"] == "cap may be missing from sm100 in run"


def test_any_number_of_siblings(tree):
    rules = f'[family.f]\npattern = "{{target}}/attn.py"\n[feature.cap]\n{SYMBOLS}'
    texts = {"a1": PYTHON, "b2": PYTHON_WITHOUT, "c3": PYTHON.replace("scores", "s"), "d4": PYTHON}
    texts["e5"] = PYTHON.replace(GUARD, "")
    tree.write({"lockstep.toml": rules, **{f"{t}/attn.py": text for t, text in texts.items()}})
    assert [(f["target"], len(f["sites"])) for f in tree.findings()] == [("b2", 4), ("e5", 1)]


def test_functions_as_members(tree):
    tree.write(
        {
            "lockstep.toml": f"""
                [family.f]
                members = ["dot.cu::dot_row", "dot.cu::dot_batched"]
                [feature.cap]
                {SYMBOLS}
            """,
            "dot.cu": """
                void dot_row(float* x, float softcap) { load(x); clamp(x, softcap); store(x); }
                void dot_batched(float* x) { load(x); store(x); }
            """,
        }
    )
    (finding,) = tree.findings()
    assert finding["target"] == "batched"
    assert [symbol for symbol, _ in anchors(finding)] == ["dot_batched"] * 2


def test_calls_are_threaded_through_parameters(tree):
    (finding,) = pair(tree, THREADED, UNTHREADED, feature=CALLS).findings()
    assert anchors(finding) == [
        ("load", "sm90 also takes group, length"),
        ("load", "sm90 also passes group, length"),
        ("kernel", "sm90 also passes group, length"),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "decode_plain(tile, group, length)",
        "decode_plain(tile, length=n, group=2)",
        "tiles.decode_plain(tile, CFG.GROUP, length)",
        "g = group\n    decode_plain(tile, g, length)",
        "decode_own(tile, 4, 128)\ndef decode_own(tile, group, length):\n    pass",
    ],
)
def test_ways_to_pass_an_argument(tree, body):
    sibling = f"def work(tile, group, length):\n    {body}\n"
    assert pair(tree, THREADED, sibling, feature=CALLS).findings() == []


def test_none_passes_nothing(tree):
    sibling = THREADED.replace(
        "(tile, group, length)\n    fetch", "(tile, group, length=None)\n    fetch"
    )
    (finding,) = pair(tree, THREADED, sibling, feature=CALLS).findings()
    assert anchors(finding) == [("load", "sm90 also passes length")]


def test_a_passed_name_that_nobody_supplies(tree):
    sibling = THREADED.replace(", length=length", "")
    (finding,) = pair(tree, THREADED, sibling, feature=CALLS).findings()
    assert anchors(finding) == [("kernel", "sm90 also passes length")]


def test_calls_judge_siblings_that_both_lack_the_feature(tree):
    found = pair(tree, UNTHREADED, UNTHREADED, feature=CALLS).findings()
    assert sorted(finding["target"] for finding in found) == ["sm100", "sm90"]
    assert anchors(found[0]) == [("load", "this call must also pass group, length")]


def test_calls_judge_a_kernel_without_a_sibling(tree):
    rules = f'[family.f]\npattern = "{{name}}_{{target}}.cu"\n[feature.cap]\n{CALLS}'
    good = "int decode_tile(int t, int g, int n);\nvoid f() { decode_tile(t, group, length); }"
    files = {"a_sm90.cu": good, "a_sm100.cu": good, "b_sm90.cu": "void f() { decode_tile(t); }"}
    (finding,) = tree.write({"lockstep.toml": rules, **files}).findings()
    assert finding["sites"][0]["path"] == "b_sm90.cu"


@pytest.mark.parametrize("body", ["decode_plain(*arguments)", "fetch(tile)"])
def test_no_readable_call_proves_nothing(tree, body):
    (finding,) = pair(tree, THREADED, f"def load(tile):\n    {body}\n", feature=CALLS).findings()
    assert (finding["rule"], finding["severity"]) == ("unknown-value", "warning")


def test_symbols_that_match_nothing_are_not_green(tree):
    (finding,) = pair(tree, PYTHON, PYTHON_WITHOUT, feature='symbols = ["softcapp"]').findings()
    assert (finding["rule"], finding["severity"]) == ("unknown-value", "warning")
    assert "did you mean `softcap`" in finding["message"]


def test_a_feature_that_is_only_imported_is_a_warning_with_near_names(tree):
    imported = "from tiles import SOFTCAP_TANH\n"
    pair(tree, imported + PYTHON, imported + PYTHON_WITHOUT, feature='symbols = ["SOFTCAP_TANH"]')
    (finding,) = tree.findings()
    assert (finding["rule"], finding["severity"]) == ("unknown-value", "warning")
    assert finding["message"].endswith("near names that they use: softcap, tanh")


@pytest.mark.parametrize(
    ("feature", "complaint"),
    [
        ("", "give `symbols`, `calls` or both"),
        ('symbols = ["*"]', "would match every name"),
        ('symbols = ["a"]\nfamilies = ["atn"]', "did you mean `attn`"),
        ('symbols = ["a b"]', "is not a name"),
        ('symbols = ["*a*b*c*d*"]', "more than 3"),
        ('calls = { to = "f", pass = [] }', "`pass` is empty"),
        ('calls = { to = "f", passes = ["x"] }', "did you mean `pass`"),
    ],
)
def test_mistakes_in_the_rules(tree, feature, complaint):
    result = pair(tree, PYTHON, PYTHON, feature=feature).run("check")
    assert result.code == 2
    assert complaint in result.out + result.err


def test_old_drift_stays_a_note_through_reformatting_and_partial_ports(tree):
    pair(tree, THREADED, UNTHREADED, feature=CALLS).commit()
    tree.edit(
        "attn_sm100.py", "decode_plain(tile)", "decode_plain(\n        tile, CFG.GROUP\n    )"
    )
    (finding,) = [f for f in tree.findings("--base", "HEAD") if f["feature"]]
    assert finding["severity"] == "note"
    tree.edit("attn_sm100.py", "    fetch(row)", "    fetch(decode_next(row))")
    assert [f for f in tree.loud("--base", "HEAD") if f["feature"]]
