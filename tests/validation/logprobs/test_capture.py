import json
import math
import socket
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lockstep.core.errors import LockstepError
from lockstep.validation.logprobs.client import Server, endpoint
from lockstep.validation.logprobs.windows import cut
from tests.validation.evidence.project import attest, project
from tests.validation.logprobs import server as servers
from tests.validation.logprobs.server import completion, plain, score, serving, words

TEXT = "one two three four\nfive six seven eight nine ten eleven twelve"
WINDOWS = ["one two three four\nfive", " six seven eight nine", " ten eleven twelve"]


def capture(tree, server, *options):
    tree.write({"text.txt": TEXT})
    arguments = ("text.txt", "--url", server.url, "-o", "out.json", "--window", 24)
    return tree.run("ppl", "capture", *arguments, *options)


def saved(tree):
    return json.loads(tree.read("out.json"))


def after(windows, then):
    """A server that answers some windows, and then does something else."""
    answers = iter([plain] * windows)
    return lambda request: next(answers, then)(request)


@pytest.mark.parametrize(
    "manner",
    [
        "plain",
        "vllm",
        "vllm_stopping",
        "sglang",
        "llama_cpp_python",
        "without_usage",
        "scoring_the_first",
    ],
)
def test_every_server_gives_the_prompt_and_nothing_else(tree, manner):
    with serving(getattr(servers, manner)) as server:
        result = capture(tree, server)
    assert result.code == 0, result.err
    assert saved(tree)["windows"] == [
        {"tokens": words(text), "logprobs": [None, *map(score, words(text)[1:])], "line": line}
        for text, line in zip(WINDOWS, [1, 2, 2], strict=True)
    ]
    assert (saved(tree)["complete"], saved(tree)["model"]) == (True, "toy")
    assert len(server.seen) <= len(WINDOWS) + 1


def test_request_progress_and_summary(tree):
    with serving(plain) as server:
        result = capture(tree, server, "--model", "m", "--max-windows", 2)
    path, headers, request = server.seen[0]
    assert path == "/v1/completions"
    assert "Authorization" not in headers
    wanted = {"model": "m", "prompt": WINDOWS[0], "echo": True, "logprobs": 1, "max_tokens": 0}
    assert wanted.items() <= request.items()
    assert result.err == "window 1 of 2, 5 tokens\nwindow 2 of 2, 9 tokens\n"
    assert (
        result.out
        == f"out.json: 7 tokens scored in 2 windows, perplexity {math.exp(37 / 28):.6g}\n"
    )


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (None, "connection"),
        ((200, b'{"choices": [', {"Content-Length": "99"}), "in the middle of its reply"),
        ((500, {"error": {"message": "CUDA context lost"}}), "500 at /v1/completions: CUDA"),
        ((400, {"detail": "maximum context length is 8"}), "smaller --window"),
        ((404, {"message": "The model `x` does not exist."}), "see --model"),
        ((502, b"<html>\n Bad\x1b[2J gateway"), r"<html> Bad\x1b[2J gateway"),
        ((200, {"error": "overloaded"}), "not a completion: overloaded"),
        ((200, {"choices": [{"logprobs": 3}]}), "not a completion"),
        (completion("", ["a", "b"], (2, 0), "abort"), "gave up"),
        ((200, {"choices": [{"logprobs": {"tokens": ["a"]}}]}), "1 tokens and 0 logprobs"),
    ],
)
def test_finished_windows_outlive_the_server(tree, failure, cause):
    with serving(after(2, lambda _: failure)) as server:
        result = capture(tree, server)
    assert result.code == 2
    assert cause in result.err
    assert "out.json keeps 2 finished windows, marked incomplete" in result.err
    kept = saved(tree)
    assert (kept["complete"], len(kept["windows"]), kept["planned"]) == (False, 2, 3)
    assert kept["stopped"].startswith("window 3 of 3: ")


def test_finished_windows_outlive_ctrl_c(tree, monkeypatch):
    def interrupted(self, prompt, score=Server.score):
        if prompt.text == WINDOWS[2]:
            raise KeyboardInterrupt
        return score(self, prompt)

    monkeypatch.setattr(Server, "score", interrupted)
    with serving(plain) as server:
        assert capture(tree, server).code == 130
    assert (saved(tree)["complete"], len(saved(tree)["windows"])) == (False, 2)


def test_the_file_is_valid_while_the_capture_runs(tree):
    seen = []
    with serving(after(1, lambda request: seen.append(saved(tree)) or plain(request))) as server:
        capture(tree, server)
    assert (seen[0]["complete"], len(seen[0]["windows"])) == (False, 1)


@pytest.mark.parametrize(
    "reply",
    [
        completion(" more", [" more"], (5, 1)),
        completion(" a b", [" a", " b"]),
        (200, {"choices": [{"text": "", "logprobs": None}]}),
        (200, {"choices": [{"text": " a", "logprobs": {"content": [{"token": " a"}]}}]}),
    ],
)
def test_a_server_that_ignores_echo_is_refused(tree, reply):
    with serving(lambda _: reply) as server:
        result = capture(tree, server)
    assert result.code == 2
    assert "did not score the prompt" in result.err
    assert not (tree.root / "out.json").exists()


@pytest.mark.parametrize("value", [math.nan, -math.inf, None, -9999.0])
def test_nan_is_kept_for_the_comparison_to_fail_on(tree, value):
    def broken(request):
        status, reply = plain(request)
        reply["choices"][0]["logprobs"]["token_logprobs"][1] = value
        return status, reply

    with serving(plain) as server:
        capture(tree, server, "-o", "reference.json")
    with serving(broken) as server:
        assert "3 more had NaN" in capture(tree, server).out
    result = tree.run("ppl", "compare", "reference.json", "out.json")
    assert result.code == 1
    assert "the candidate has NaN" in result.out


def test_the_key_goes_to_the_named_server_only(tree, monkeypatch):
    monkeypatch.setenv("LOCKSTEP_API_KEY", "sesame")
    with serving(plain) as other, serving(lambda _: (307, b"", {"Location": other.url})) as server:
        monkeypatch.setenv("http_proxy", other.url)
        result = capture(tree, server)
    assert result.code == 2
    assert f"redirects to {other.url}" in result.err
    assert server.seen[0][1]["Authorization"] == "Bearer sesame"
    assert other.seen == []


def test_the_key_is_neither_printed_nor_stored(tree, monkeypatch):
    monkeypatch.setenv("LOCKSTEP_API_KEY", "sesame")
    with serving(after(1, lambda _: (401, {"error": "bad key sesame"}))) as server:
        result = capture(tree, server)
    assert "bad key ***; check LOCKSTEP_API_KEY" in result.err
    assert "sesame" not in result.err + tree.read("out.json")


def test_a_silent_server_times_out(tree):
    finished = threading.Event()
    with serving(lambda _: finished.wait(30) and None) as server:
        result = capture(tree, server, "--timeout", 0.05)
        finished.set()
    assert result.code == 2
    assert "did not answer in 0.05 s" in result.err


def test_a_refused_connection_leaves_an_earlier_capture_alone(tree):
    tree.write({"out.json": "earlier", "text.txt": TEXT})
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        result = tree.run("ppl", "capture", "text.txt", "--url", url, "-o", "out.json", "--force")
    assert result.code == 2
    assert "refused. Nothing was written" in result.err
    assert tree.read("out.json") == "earlier"


def test_only_force_replaces_a_file(tree):
    tree.write({"out.json": "earlier"})
    with serving(plain) as server:
        assert "--force" in capture(tree, server).err
        assert (tree.read("out.json"), server.seen) == ("earlier", [])
        assert capture(tree, server, "--force").code == 0
    assert saved(tree)["complete"]


def test_there_is_no_default_server(tree):
    result = tree.write({"text.txt": TEXT}).run("ppl", "capture", "text.txt", "-o", "out.json")
    assert (result.code, "--url" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("given_path", "path"),
    [
        ("", "/v1/completions"),
        ("/v1/", "/v1/completions"),
        ("/v1/completions", "/v1/completions"),
        ("/team/v1", "/team/v1/completions"),
    ],
)
def test_forms_of_the_url(given_path, path):
    assert endpoint(f"http://host.invalid:1{given_path}").path == path


@pytest.mark.parametrize(
    "url",
    [
        "host.invalid:80",
        "ftp://host.invalid",
        "http://",
        "http://host.invalid:port",
        "http://user:word@host.invalid",
        "http://host.invalid/v1/chat/completions",
    ],
)
def test_bad_urls(url):
    with pytest.raises(LockstepError, match="--url"):
        endpoint(url)


@given(st.text("ab \n", max_size=200), st.integers(2, 40))
def test_windows_are_bounded_and_lose_no_word(text, size):
    prompts = [prompt.text for prompt in cut(text, size)]
    assert all(0 < len(prompt) <= size for prompt in prompts)
    assert "".join("".join(prompts).split()) == "".join(text.split())


def test_check_imports_nothing_that_opens_a_socket(tree):
    project(tree).commit()
    assert attest(tree).code == 0
    script = (
        "import sys; from lockstep.cli.main import run; code = run(['check']);"
        "banned = ('lockstep.validation.logprobs', 'http', 'ssl');"
        "print(code, [name for name in sys.modules if name.startswith(banned)])"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tree.root, text=True)
    assert output.splitlines()[-1] == "0 []"
