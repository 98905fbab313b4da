"""What speaks for a copy, and against it."""

import pytest

from lockstep.siblings.search.hunks import EditedFile
from lockstep.siblings.search.index import Index, batch_of
from lockstep.siblings.search.lines import lines_of
from lockstep.siblings.search.lookup import Lookup
from lockstep.siblings.search.resemblance import Scorer
from lockstep.siblings.search.sorting import sort_hits
from tests.siblings.search.kernels import PLAIN, STEPS, STORE, kernel

SOURCE = kernel("scan_varlen", f"float bias = load_bias();\n{STEPS}")


def candidate(new, copy=STEPS, also=lambda text: text):
    texts = {"a.cu": SOURCE + kernel("other", "flush(queue);\n"), "b.cu": kernel("scan", copy)}
    file = EditedFile("a.cu", texts["a.cu"], also(texts["a.cu"].replace(PLAIN[0], new)))
    index = Index([batch_of({path: lines_of(text, path) for path, text in texts.items()})])
    found = sort_hits(Lookup(index, file.hunks), file.hunks, {"a.cu": file})
    [hunk] = (hunk for hunk in file.hunks if "rsqrtf" in file.old_blocks.code(hunk.old))
    [only] = Scorer(file.hunks, found, texts.get).candidates(hunk, -9)
    return only


@pytest.mark.parametrize(
    ("signal", "new", "copy"),
    [
        ("lacks-locals", "mean + bias + epsilon", STEPS),
        ("names-the-source", "mean + varlen_pad + epsilon", STEPS),
        ("had-new-names", "mean + pad + epsilon", f"{STEPS}report(pad);\n"),
    ],
)
def test_names_count_against_a_copy(signal, new, copy):
    plain, doubtful = candidate("mean + margin + epsilon", copy), candidate(new, copy)
    assert (plain.signals[signal], doubtful.signals[signal] > 0) == (0, True)
    assert doubtful.score < plain.score


def test_a_name_that_comes_into_other_functions_too_counts_for_it():
    new = "mean + margin + epsilon"
    threaded = candidate(new, also=lambda text: text.replace("(queue)", "(queue, margin)"))
    assert threaded.score > candidate(new).score


@pytest.mark.parametrize("edit", [("flush(queue)", "drain(queue)"), (STORE, f"{STORE}\n  tick();")])
def test_an_unrelated_edit_leaves_the_score_alone(edit):
    beside = candidate(PLAIN[1], also=lambda text: text.replace(*edit, 1))
    assert beside.score == candidate(PLAIN[1]).score
