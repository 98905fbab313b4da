"""JSON is spelt alike, whichever encoder its text allows."""

import json

import pytest

from lockstep.core.findings import Outcome
from lockstep.output.formats.json import document, render


@pytest.mark.parametrize("text", ["plain", 'a "b"\\\n\t/', "\x1b\x08", "\x7f", "é\u202e", "\udcff"])
def test_it_is_printable_ascii_for_any_text(text):
    outcome = Outcome(checked={"member": 2}, problems=(text,))
    assert render(outcome) == json.dumps(document(outcome), indent=2)
