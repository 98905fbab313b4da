import json

import pytest

from tests.validation.evidence.project import attest, entries, project, state
from tests.validation.logprobs import captures
from tests.validation.logprobs.server import completion, plain, serving
from tests.validation.logprobs.test_capture import capture, saved

STEPS = [{" a": -0.1, " b": -3.0}, {" c": -0.9, " d": -1.0}, {" e": -0.2, " f": -4.0}]


def vllm(request):
    scores = {"tokens": [" a", " c", " e"], "token_logprobs": [-0.1, -0.9, -0.2]}
    return 200, {"choices": [{"text": " a c e", "logprobs": scores | {"top_logprobs": STEPS}}]}


def llama_server(request):
    listed = [[{"token": token, "logprob": own[token]} for token in own] for own in STEPS]
    content = [own[0] | {"top_logprobs": own} for own in listed]
    return 200, {"choices": [{"text": " a c e", "logprobs": {"content": content}}]}


def decoded(*steps, prompt="p", decode=4, listing=True):
    """One window, in which each step chooses the first token that it lists."""
    tokens = [next(iter(step)) for step in steps]
    window = {"tokens": tokens, "logprobs": [*map(dict.get, steps, tokens)], "prompt": prompt}
    window |= {"alternatives": steps} if listing else {}
    whole = json.loads(captures.capture([]))
    return json.dumps(whole | {"version": 2, "decode": decode, "windows": [window]}).encode()


def compare(tree, reference, candidate):
    tree.write({"a.json": reference, "b.json": candidate})
    return json.loads(tree.run("ppl", "compare", "a.json", "b.json", "--format", "json").out)


@pytest.mark.parametrize("manner", [vllm, llama_server])
def test_capture(tree, manner):
    with serving(manner) as server:
        result = capture(tree, server, "--decode", 3)
    assert "6 tokens scored in 3 windows" in result.out, result
    assert {"max_tokens": 3, "temperature": 0, "echo": False}.items() <= server.seen[0][2].items()
    assert (saved(tree)["version"], saved(tree)["decode"]) == (2, 3)
    window = saved(tree)["windows"][0]
    assert (window["logprobs"], window["alternatives"]) == ([-0.1, -0.9, -0.2], STEPS)
    assert len({window["prompt"] for window in saved(tree)["windows"]}) == 3


def test_a_capture_of_the_text_stays_version_1(tree):
    with serving(plain) as server:
        capture(tree, server)
    assert (saved(tree)["version"], "decode" in saved(tree)) == (1, False)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, {"choices": [{"text": " a"}]}), "did not score what it generated"),
        (completion("a b c", ["a", " b", " c"]), "3 tokens when asked for 2"),
    ],
)
def test_a_server_that_cannot(tree, answer, cause):
    with serving(lambda request: answer) as server:
        result = capture(tree, server, "--decode", 2)
    assert (result.code, cause in result.err) == (2, True)


@pytest.mark.parametrize(
    ("third", "verdict", "move"),
    [
        ({" h": -0.9, " g": -1.1}, "passed", 0.2),
        ({" h": -0.9, " g": -1.5}, "failed", 0.6),
        ({" x": -0.9, " y": -7.0}, "failed", 6.1),  # The reference's token is not even listed.
        ({"\ufffd": -0.01}, "passed", 0.0),
    ],
)
def test_the_token_at_which_they_part(tree, third, verdict, move):
    old = decoded(*STEPS[:2], {" g": -0.9, " h": -1.0}, {" z": -0.1})
    result = compare(tree, old, decoded(*STEPS[:2], third, {" z": -9.0}))
    assert (result["verdict"], result["figures"]["tokens"]) == (verdict, 1)
    wanted = {"windows": 1, "generated": 3, "parted": 1, "largest_move": move}
    assert result["decoding"] == pytest.approx(wanted)
    assert "before most tokens" in result["notes"][0]


@pytest.mark.parametrize(("value", "verdict"), [(-0.1, "failed"), (-0.3, "passed")])
@pytest.mark.parametrize("rest", [[], [{" f": -0.7}]])
def test_a_token_that_lost_was_at_most_an_even_bet(tree, value, verdict, rest):
    old = decoded(*STEPS[:2], {" e": value}, listing=False)
    assert compare(tree, old, decoded(*STEPS[:2], *rest, listing=False))["verdict"] == verdict


def test_a_token_that_both_chose_may_not_move(tree):
    result = compare(tree, decoded(*STEPS), decoded(STEPS[0], {" c": -0.1}, STEPS[2]))
    assert result["failures"] == ["1 token moved by more than 0.5 nats, the worst by 0.8"]


@pytest.mark.parametrize(
    ("candidate", "cause"),
    [
        (decoded({" b": -0.7, " a": -0.8}, *STEPS[1:]), "no token was scored"),
        (decoded(*STEPS, prompt="q"), "window 1 has another prompt"),
        (decoded(*STEPS, decode=3), "--decode 4, and the candidate with --decode 3"),
        (captures.capture([-1.0]), "the candidate with no --decode"),
    ],
)
def test_nothing_to_compare_is_no_pass(tree, candidate, cause):
    [failure] = compare(tree, decoded({" a": -0.7, " b": -0.8}, *STEPS[1:]), candidate)["failures"]
    assert cause in failure


def test_only_a_decode_run_clears_a_failed_one(tree):
    def record(old, new):
        tree.write({"a.json": old, "b.json": new})
        return attest(tree, "--logprobs", "a.json", "b.json")

    project(tree)
    assert record(decoded(*STEPS), decoded(*STEPS[:2], {" f": -0.1})).code == 1
    assert entries(tree)[0]["figures"]["parted"] == 1
    assert "with --decode passes too" in record(*[captures.capture([-1.0])] * 2).out
    assert state(tree) == "failed"
    assert "DECODED_REF" in tree.run("check").out
    record(decoded(*STEPS), decoded(*STEPS))
    assert state(tree) == "passed"
