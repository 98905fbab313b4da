"""Capture files, written as another tool would write them."""

import json


def capture(*windows, tokens=None, **fields):
    """Each window is given as the values of its scored tokens."""
    listed = [
        {"tokens": tokens or [f" t{at}" for at in range(len(own) + 1)], "logprobs": [None, *own]}
        for own in windows
    ]
    whole = {"format": "lockstep-logprobs", "version": 1, "complete": True, "planned": len(listed)}
    return json.dumps(whole | {"windows": listed} | fields).encode()
