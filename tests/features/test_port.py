from textwrap import dedent

import pytest

from tests.features.port_cases import OBSTACLES, TWINS
from tests.features.support import CALLS, LANGUAGES, THREADED, UNTHREADED, pair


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


def sides(marked):
    lines = text(marked).splitlines()
    return ["".join(f"{line[1:]}\n" for line in lines if line[:1] != other) for other in "-+"]


@pytest.mark.parametrize("name", TWINS)
def test_twins_end_up_equal(tree, name):
    suffix = name.partition(":")[0] if ":" in name else "py"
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


def test_an_unknown_feature(tree):
    result = pair(tree, THREADED, UNTHREADED, feature=CALLS).run("port", "--feature", "cop")
    assert result.code == 2
    assert "did you mean `cap`" in result.err
