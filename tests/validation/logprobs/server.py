"""A loopback completions server that scores words, in the manner of several real ones."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


def words(text):
    return re.findall(r"\s*\S+|\s+", text)


def score(word):
    return -len(word) / 4


def completion(text, tokens, usage=None, finish="length", first_is_null=True):
    values = [score(token) for token in tokens]
    if first_is_null:
        values[0] = None
    choice = {"text": text, "finish_reason": finish}
    choice["logprobs"] = {"tokens": tokens, "token_logprobs": values}
    reply = {"model": "toy", "choices": [choice]}
    if usage:
        reply["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return 200, reply


def plain(request):
    tokens = words(request["prompt"])
    return completion(request["prompt"], tokens, (len(tokens), 0))


def vllm(request):
    """At `max_tokens` 0 it generates a token, counts it, and leaves it out."""
    prompt, more = request["prompt"], [" more"] * request["max_tokens"]
    tokens = words(prompt)
    return completion(prompt + "".join(more), tokens + more, (len(tokens), 1))


def vllm_stopping(request):
    status, reply = vllm(request)
    reply["choices"][0]["finish_reason"] = "stop" if "stop" in request else "length"
    return status, reply


def sglang(request):
    if request["max_tokens"] == 0:
        return 400, {"object": "error", "message": "max_tokens must be positive"}
    return vllm(request)


def llama_cpp_python(request):
    """It counts a start mark that it does not echo, and trims a stop from the text alone."""
    prompt, tokens = request["prompt"], words(request["prompt"])
    usage = len(tokens) + 1
    if request["max_tokens"]:
        return completion(prompt + " more", [*tokens, " more"], (usage, 1))
    if "stop" in request:
        return completion(prompt, [*tokens, " more"], (usage, 1), "stop")
    return 500, {"error": "it would have generated until the context was full"}


def without_usage(request):
    prompt = request["prompt"]
    return completion(prompt + " one two", [*words(prompt), " one", " two"])


def scoring_the_first(request):
    tokens = words(request["prompt"])
    return completion(request["prompt"], tokens, (len(tokens), 0), first_is_null=False)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, dict(self.headers), request))
        answer = self.server.answer(request)
        if answer is None:
            return
        status, reply, *extra = answer
        body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **dict(*extra)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_arguments):
        pass


@contextmanager
def serving(answer):
    """`answer` gives a status, a body and perhaps headers; None drops the connection."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.seen = answer, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.005,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
