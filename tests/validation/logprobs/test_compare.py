import json
import math

import pytest

from tests.validation.logprobs.captures import capture

FLAT = [-1.0] * 1000


def compare(tree, reference, candidate, *options):
    tree.write({"a.json": reference, "b.json": candidate})
    return tree.run("ppl", "compare", "a.json", "b.json", *options)


def test_figures(tree):
    old, new = capture([-1.0, -2.0], [-3.0]), capture([-1.25, -1.5], [-3.0])
    result = json.loads(compare(tree, old, new, "--format", "json").out)
    assert result["verdict"] == "passed"
    assert result["figures"] == pytest.approx(
        {
            "tokens": 3,
            "reference_perplexity": math.exp(2),
            "candidate_perplexity": math.exp(5.75 / 3),
            "ratio": math.exp(-0.25 / 3),
            "mean_move": 0.25,
            "largest_move": 0.5,
            "tokens_over": 0,
        }
    )
    assert [(move["window"], move["position"]) for move in result["worst"]] == [(1, 3), (1, 2)]


def test_one_token_fails_a_fine_perplexity(tree):
    tokens = ["The", "\n", "sky", *[" x"] * 998]
    moved = [-1.0, -7.0, *FLAT[2:]]
    result = compare(tree, capture(FLAT, tokens=tokens), capture(moved, tokens=tokens))
    assert result.code == 1
    assert result.out.splitlines() == [
        "tokens compared       1,000",
        "reference perplexity  2.71828",
        "candidate perplexity  2.73464",
        "ratio                 1.00602 (at most 1.02)",
        "mean move             0.006 nats",
        "largest move          6 nats (at most 0.5)",
        "",
        "    move  reference  candidate    line  token",
        r'  -6.000     -1.000     -7.000       2  "sky" after "The\n"',
        "",
        "failed: 1 token moved by more than 0.5 nats, the worst by 6",
    ]


@pytest.mark.parametrize(
    ("candidate", "cause"),
    [
        (capture([-1.03] * 1000), "ratio is 1.03045, over 1.02"),
        (capture([-0.4, *FLAT[1:]]), "moved by more than 0.5"),
        (capture([math.nan, *FLAT[1:]]), "has NaN"),
        (capture([None, *FLAT[1:]]), "first at window 1, token 2"),
        (capture([-math.inf, *FLAT[1:]]), "has NaN"),
        (capture([4.5, *FLAT[1:]]), "no log-probability"),
        (capture([-9000.0] * 1000), "ratio is inf"),
        (
            capture(FLAT, complete=False, stopped="it died"),
            "incomplete, with 1 of 1 window (it died)",
        ),
        (capture(FLAT, planned=2), "incomplete, with 1 of 2 windows"),
        (capture(FLAT, FLAT), "tokens differ: 1 window against 2"),
        (capture(FLAT[1:]), "window 1 has 1,001 tokens against 1,000"),
        (capture(FLAT, tokens=[" t0"] * 1001), "window 1, token 2 is ' t1' against ' t0'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_fails(tree, candidate, cause):
    result = compare(tree, capture(FLAT), candidate)
    assert (result.code, cause in result.out) == (1, True), result.out
    as_json = compare(tree, capture(FLAT), candidate, "--format", "json").out
    assert json.loads(as_json, parse_constant=pytest.fail)["verdict"] == "failed"


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (FLAT, ()),
        ([-1.0 - math.log(1.02)] * 1000, ()),
        ([-1.5, *FLAT[1:]], ()),
        ([-0.9] * 1000, ()),
        ([-1.03] * 1000, ("--max-ratio", 1.05)),
        ([-7.0, *FLAT[1:]], ("--max-move", 6)),
    ],
)
def test_passes(tree, values, options):
    result = compare(tree, capture(FLAT), capture(values), *options)
    assert (result.code, result.out.splitlines()[-1]) == (0, "passed")


def test_a_flaw_on_both_sides_is_still_a_failure(tree):
    assert "the reference has NaN" in compare(tree, capture([None, -1]), capture([None, -1])).out
    assert "failed: no token was scored" in compare(tree, capture([]), capture([])).out
    assert compare(tree, capture(), capture()).code == 1


def test_doubts_are_noted(tree):
    out = compare(tree, capture([-9.0], model="a"), capture([-9.0], model="b")).out
    assert all(doubt in out for doubt in ("named differently", "identical", "too high"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (capture(FLAT)[:-40], "is cut short"),
        (b"<testsuites/>", "is not valid JSON"),
        (b"\x00\x01\x02\x00\x00\x00", "binary"),
        (b"[]", "not a capture"),
        (b'{"choices": []}', "not a capture"),
        (b"[" * 100_000, "nested too deeply"),
        (b"<<<<<<< ours\n{}\n=======\n{}\n>>>>>>> theirs\n", "merge conflict"),
        (capture(FLAT, version=3), "format version 3"),
        (capture(FLAT, version="1"), "no valid `version`"),
        (capture(["low"]), "damaged capture"),
        (capture([-(10**400)]), "damaged capture"),
        (capture(FLAT, tokens=["a"]), "1 tokens have 1001 logprobs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(tree, data, cause):
    result = compare(tree, capture(FLAT), data)
    assert (result.code, result.out) == (2, "")
    assert "b.json" in result.err
    assert cause in result.err


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_other_encodings(tree, codec):
    assert compare(tree, capture(FLAT), capture(FLAT).decode().encode(codec)).code == 0


def test_comparisons_that_could_not_fail_are_refused(tree):
    assert compare(tree, capture(FLAT), capture(FLAT), "--max-move", "nan").code == 2
    assert tree.run("ppl", "compare", "a.json", "./a.json").code == 2


def test_tokens_cannot_drive_the_terminal(tree):
    tokens = ["\ud83d", "\x1b[2J\u202e"]
    out = compare(tree, capture([-1], tokens=tokens), capture([-2], tokens=tokens)).out
    assert r'"\u001b[2J\u202e" after "\ud83d"' in out
