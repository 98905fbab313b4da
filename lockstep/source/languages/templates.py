"""Files from which Jinja, CMake or a script makes source. They are read as what they make."""

from copy import copy
from functools import cache

from lockstep.source.languages.c import CFamily
from lockstep.source.languages.description import Language

TEMPLATE_SUFFIXES = (".jinja", ".jinja2", ".j2", ".in", ".tmpl")

DOLLAR_CONTROL = (
    r"\$(?:(?:if|elif|else|for|while|assert|import|from)\b[^\n]*+|\w++ = [^\n;]{1,400}+(?=\n))"
)
DOLLAR_VALUE = r"\$\{(?:[^{};\n]++|\{[^{};\n]*+\})*+\}"
JINJA_VALUE = r"""\{\{(?!\{)(?:[^{};"']++|"[^"\n]*+"|'[^'\n]*+'|\{[^{};]*+\})*+\}\}"""
_JINJA_CONTROL = r"\{%(?:[^%]++|%(?!\})){0,50}+%\}"
_JINJA_COMMENT = r"\{\#(?:[^#]++|\#(?!\})){0,50}+\#\}"


@cache
def template_of(language: Language) -> Language:
    template = copy(language)
    template.is_evaluated = False
    template.comment = f"{_JINJA_COMMENT}|{language.comment}"
    template.control_tag = "|".join(
        filter(None, (_JINJA_CONTROL, DOLLAR_CONTROL, language.control_tag))
    )
    template.value_tag = rf"{JINJA_VALUE}|{DOLLAR_VALUE}|@\w++@"
    return template


class NoCode(CFamily):
    """What turns out to be a prompt, a makefile or the like."""

    is_evaluated = False
    code_in_string = ""


NO_CODE = NoCode()
