"""The languages that lockstep reads. To add one, describe it in a file here and list it below."""

from lockstep.source.languages.c import C
from lockstep.source.languages.description import Language, LanguageName
from lockstep.source.languages.python import PYTHON
from lockstep.source.languages.rust import RUST

__all__ = ["PYTHON", "RUST", "C", "Language", "LanguageName"]

LANGUAGES = (C, PYTHON, RUST)
SUFFIXES = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def language_of(path: str) -> Language:
    """Unknown suffixes read as C, whose tokens suit most kernel languages."""
    return SUFFIXES.get(suffix_of(path), C)


def language_named(name: LanguageName) -> Language:
    return next(language for language in LANGUAGES if language.name == name)


def is_source(path: str) -> bool:
    return suffix_of(path) in SUFFIXES


def suffix_of(path: str) -> str:
    stem, dot, suffix = path.rpartition("/")[2].rpartition(".")
    return dot + suffix.lower() if stem else ""
