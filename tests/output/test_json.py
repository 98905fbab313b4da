"""JSON is spelt alike, whichever encoder its text allows."""

import json

import pytest

from lockstep.output.formats.json import document, render
from tests.output.samples import results


@pytest.mark.parametrize("text", ["plain", 'a "b"\\\n\t/', "\x1b\x08", "\x7f", "é\u202e", "\udcff"])
def test_it_is_printable_ascii_for_any_text(tree, text):
    given = results(tree, problems=(text,))
    assert render(given) == json.dumps(document(given.outcome), indent=2)
