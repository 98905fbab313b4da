from lockstep.siblings.changes.decide import REASONS
from lockstep.siblings.changes.wording import SENTENCES
from tests.output.samples import PROJECT


def test_every_reason_has_its_words_and_is_in_the_manual():
    names = [reason.name for reason in REASONS]
    assert sorted(names) == sorted(SENTENCES)
    manual = (PROJECT / "docs/changes.md").read_text()
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_silence_always_says_why():
    assert all(SENTENCES[reason.name] for reason in REASONS if reason.severity is None)
