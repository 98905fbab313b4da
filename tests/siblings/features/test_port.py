import re
from textwrap import dedent

import pytest

from tests.siblings.features.caller_cases import CALLERS_LEFT_BEHIND, CALLERS_SERVED
from tests.siblings.features.port_cases import OBSTACLES, TWINS
from tests.siblings.features.support import (
    CALLS,
    LANGUAGES,
    THREADED,
    UNTHREADED,
    pair,
    sides,
    suffix_of,
)


def ported(tree, suffix="py"):
    result = tree.run("port", "--feature", "cap", "--write")
    assert result.code in (0, 1), result.err
    return tree.read(f"attn_sm100.{suffix}"), result


def text(source):
    return dedent(source).lstrip("\n")


@pytest.mark.parametrize(("suffix", "ahead", "behind"), LANGUAGES)
def test_the_sibling_catches_up_and_a_second_run_changes_nothing(tree, suffix, ahead, behind):
    pair(tree, ahead, behind, suffix)
    assert ported(tree, suffix)[0] == text(ahead)
    assert tree.findings() == []
    assert ported(tree, suffix)[0] == text(ahead)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(tree, codec):
    suffix, *sources = LANGUAGES[0]
    ahead, behind = (text(source).replace("\n", "\r\n").encode(codec) for source in sources)
    pair(tree, ahead, behind, suffix).run("port", "--feature", "cap", "--write")
    assert (tree.root / "attn_sm100.py").read_bytes() == ahead


def test_calls_are_threaded_and_the_callee_is_kept(tree):
    pair(tree, THREADED, UNTHREADED, feature=CALLS)
    assert ported(tree)[0] == text(THREADED).replace("decode_split", "decode_plain")


@pytest.mark.parametrize("name", TWINS)
def test_twins_end_up_equal(tree, name):
    suffix = suffix_of(name)
    ahead, behind = sides(TWINS[name])
    after, result = ported(pair(tree, ahead, behind, suffix), suffix)
    assert after == ahead, result.err + result.out


def test_the_siblings_names_layout_and_other_features_are_kept(tree):
    ahead = """
        def run(q, softcap):
            scores = load_sm90(q)
            scores = scale(scores)
            scores = mask(scores, PAGED)
            scores = cap_sm90(scores, softcap)
            store(scores, 64, softcap=softcap, paged=PAGED)
    """
    behind = """
        def run(q):
          acc = load_sm100(q)
          acc = scale(acc)
          acc = mask(acc)
          store(acc, 128)
    """
    assert ported(pair(tree, ahead, behind))[0] == text(
        """
        def run(q, softcap):
          acc = load_sm100(q)
          acc = scale(acc)
          acc = mask(acc)
          acc = cap_sm100(acc, softcap)
          store(acc, 128, softcap=softcap)
        """
    )


@pytest.mark.parametrize("why", OBSTACLES)
def test_what_is_unsure_is_left_whole_and_the_finding_stays(tree, why):
    ahead, behind = sides(OBSTACLES[why])
    after, result = ported(pair(tree, ahead, behind))
    assert after == behind
    assert why in result.out + result.err
    assert tree.loud()


@pytest.mark.parametrize("name", CALLERS_LEFT_BEHIND)
def test_a_signature_is_not_changed_under_a_caller(tree, name):
    ahead, behind = sides(CALLERS_LEFT_BEHIND[name])
    after, result = ported(pair(tree, ahead, behind, suffix_of(name)), suffix_of(name))
    assert (after, result.code) == (behind, 1)
    assert re.search(r"(?i)line \d+ .* need softcap too", result.err)


@pytest.mark.parametrize("name", CALLERS_SERVED)
def test_callers_that_are_served_are_no_obstacle(tree, name):
    _, result = ported(pair(tree, *sides(CALLERS_SERVED[name]), suffix_of(name)), suffix_of(name))
    assert result.code == 0, result.err
    assert tree.findings() == []


@pytest.mark.parametrize(
    ("suffix", "caller", "is_listed"),
    [
        ("py", "import attn_sm100\nattn_sm100.launch(q, k)", True),
        ("py", "from attn_sm100 import launch\nrun(launch, q, k)", True),
        ("py", "import attn_sm100\nattn_sm100.launch(q, k, softcap)", False),
        ("py", "import attn_sm90, attn_sm100\nattn_sm90.launch(q, k, 5)", False),
        ("py", "import gemm\ngemm.launch(q, k)", False),
        ("cu", "void go() {\n  attend<<<1, 1>>>(out, 4); }", True),
        ("cu", "#pragma once\n__global__ void attend(float* out, int n);", True),
        ("cu", "void attend(int n) {}\nvoid go() { attend(4); }", False),
    ],
)
def test_callers_in_other_files_are_listed(tree, suffix, caller, is_listed):
    ahead, behind = next(sources for each, *sources in LANGUAGES if each == suffix)
    pair(tree, ahead, behind, suffix).write({f"host.{suffix}": caller})
    after, result = ported(tree, suffix)
    assert after == text(ahead)
    assert (result.code, f"update host.{suffix}:2" in result.err) == (is_listed, is_listed)


def test_a_refusal_writes_no_half_and_lists_each_place_with_its_model(tree):
    ahead, behind = sides(
        """
        +def inner(x, softcap):
        -def inner(x):
        +    page = table[x]
        +    fetch(page)
             load(x)
        +    clamp(page, softcap)
        +def launch(x, softcap):
        +    inner(x, softcap)
        -def launch(x):
        -    inner(x)
        """
    )
    after, result = ported(pair(tree, ahead, behind))
    assert (after, result.code) == (behind, 1)
    assert result.err.splitlines() == [
        "left to port by hand: attn_sm100.py:1 and 3 more: line 5 of sm90 uses page, which sm100"
        " does not define there; if it is part of the feature, add it to `symbols`",
        "  line 1: sm90 also takes softcap; see attn_sm90.py:1",
        "  line 2: sm90 has a statement with softcap after this; see attn_sm90.py:5",
        "  line 3: sm90 also takes softcap; see attn_sm90.py:6",
        "  line 4: sm90 also passes softcap; see attn_sm90.py:7",
    ]


def test_an_unknown_feature(tree):
    result = pair(tree, THREADED, UNTHREADED, feature=CALLS).run("port", "--feature", "cop")
    assert result.code == 2
    assert "did you mean `cap`" in result.err
