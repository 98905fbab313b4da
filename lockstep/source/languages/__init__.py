"""The languages that lockstep reads. To add one, describe it in a file here and list it below."""

import re

from lockstep.source.languages.c import C
from lockstep.source.languages.description import Language
from lockstep.source.languages.glsl import GLSL
from lockstep.source.languages.objective_c import OBJECTIVE_C
from lockstep.source.languages.python import PYTHON
from lockstep.source.languages.rust import RUST
from lockstep.source.languages.templates import NO_CODE, TEMPLATE_SUFFIXES, template_of
from lockstep.source.languages.wgsl import WGSL

__all__ = ["PYTHON", "RUST", "C", "Language"]

# A template that only its content can place is in the first of these whose `sign` it has.
LANGUAGES = (PYTHON, WGSL, RUST, C, GLSL, OBJECTIVE_C)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
_BY_NAME = {language.name: language for language in reversed(LANGUAGES)}
SUFFIXES = (*_BY_SUFFIX, *TEMPLATE_SUFFIXES)
"""Every source file has one of these."""


def language_of(path: str, text: str | None = None) -> Language:
    """Unknown suffixes read as C, whose tokens suit most kernel languages.

    `text` settles what a name leaves open, as `kernel.jinja` does.
    """
    suffix, is_template = _suffix(path)
    language = _BY_SUFFIX.get(suffix, C)
    if text is not None and ((is_template and not suffix) or suffix in language.shared_suffixes):
        candidates = (language,) if suffix else LANGUAGES
        language = next((each for each in candidates if re.search(each.sign, text, re.M)), NO_CODE)
    return template_of(language) if is_template and language is not NO_CODE else language


def base_language(path: str) -> Language:
    """The first of the languages that share its name: C for Objective-C, or for a template of C."""
    return _BY_NAME[language_of(path).name]


def is_source(path: str) -> bool:
    suffix, is_template = _suffix(path)
    return suffix in _BY_SUFFIX or (is_template and not suffix)


def is_evaluated(path: str) -> bool:
    """Whether gates, tables and targets are looked for in it. Other source is only compared."""
    return is_source(path) and language_of(path).is_evaluated


def fence_name(path: str) -> str:
    """What markdown calls its language, if it is source."""
    suffix, _ = _suffix(path)
    return _BY_SUFFIX.get(suffix, C).suffixes.get(suffix, "")


def _suffix(path: str) -> tuple[str, bool]:
    """The suffix that names the language, and whether a template's suffix follows it."""
    name = path.rpartition("/")[2].lower()
    if is_template := name.endswith(TEMPLATE_SUFFIXES):
        name = name.rpartition(".")[0]
    stem, dot, suffix = name.rpartition(".")
    return dot + suffix if stem else "", is_template
