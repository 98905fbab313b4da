from random import Random

import pytest

from lockstep.source.reader import parse_document
from tests.siblings.changes.programs import edited, program, source

SEEDS = range(60)
pytestmark = pytest.mark.parametrize("suffix", ["py", "cu"])


def commit_families(tree, suffix, seeds=SEEDS):
    """One family for each seed. The sibling has its own layout and its own name for a local."""
    programs = {seed: program(Random(seed)) for seed in seeds}
    tree.write({"lockstep.toml": f'[family.step]\npattern = "{{seed}}/{{target}}.{suffix}"\n'})
    tree.write({f"{seed}/sm90.{suffix}": source(code, suffix) for seed, code in programs.items()})
    tree.write({f"{seed}/sm100.{suffix}": theirs(code, suffix) for seed, code in programs.items()})
    tree.commit()
    return {seed: edited(code, Random(-seed)) for seed, code in programs.items()}, programs


def theirs(code, suffix):
    return source(code, suffix, step="\t").replace("phase", "parity").encode()


def shape(text, suffix):
    statements = parse_document(text, f"k.{suffix}").statements
    return [(statement.depth, statement.tokens) for statement in statements]


def test_a_change_to_every_sibling_is_silent(tree, suffix):
    changes, _ = commit_families(tree, suffix)
    for seed, code in changes.items():
        tree.write({f"{seed}/sm90.{suffix}": source(code, suffix)})
        tree.write({f"{seed}/sm100.{suffix}": theirs(code, suffix)})
    assert not tree.loud()


def test_reformatting_is_silent(tree, suffix):
    _, programs = commit_families(tree, suffix)
    for seed, code in programs.items():
        tree.write({f"{seed}/sm90.{suffix}": source(code, suffix, step="  ", wrapped=True)})
    assert not tree.findings()


def test_a_one_sided_change_is_found_and_port_settles_it(tree, suffix):
    changes, programs = commit_families(tree, suffix)
    tree.write({f"{seed}/sm90.{suffix}": source(code, suffix) for seed, code in changes.items()})
    flagged = {int(finding["sites"][0]["path"].split("/")[0]) for finding in tree.loud()}
    assert flagged == {seed for seed in changes if changes[seed] != programs[seed]}
    result = tree.run("port", "--write")
    assert result.code == 0, result.err
    for seed, code in changes.items():
        ported = tree.read(f"{seed}/sm100.{suffix}")
        assert shape(ported, suffix) == shape(theirs(code, suffix).decode(), suffix), seed
    assert not tree.loud()
    assert tree.run("port") == (0, "", "nothing to port\n")
