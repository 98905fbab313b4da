"""All that lockstep has to know about a language in order to read it."""

from collections.abc import Mapping
from typing import Literal

# An unclosed comment or string runs to its natural end, so that no input takes quadratic time.
QUOTED = r'"(?:[^"\\\n]++|\\.)*+"?'


class Language:
    """Each language is a subclass with one instance.

    Every hook imports them all, so patterns stay text until they are used.
    """

    name: str
    """Languages of one name are so alike that a line of one can be a copy of a line of another."""
    suffixes: Mapping[str, str]
    """Each with its name after a markdown fence."""
    shared_suffixes: tuple[str, ...] = ()
    """Those that other languages use too."""
    sign: str
    """Is found in this language's files, and seldom in others'."""
    is_evaluated = False
    """`semantics` has a front end for it."""
    grammar: str
    """The tree-sitter package of that front end."""

    comment: str
    """The lexer tells it from a string by its start, which has to be `#` or `/`."""
    string: str
    string_prefix = ""
    code_in_string = ""
    """Is found, quickly, in every file that has kernel code in a string."""

    control_tag = ""
    """Stands outside the language's statements, as a template's `{% if %}` does."""
    value_tag = ""
    """Stands for code that a template puts in, as `{{ dtype }}` does."""

    function_head: str
    """Matches the start of a header that says, in its last group, which function it defines."""
    function_line: str
    """Finds the margin and name of a likely function in text that is not yet split."""
    not_functions = frozenset[str]()
    """In a function's head, these take parentheses too."""
    scope_separator = "::"

    is_indented = False
    """Indentation makes blocks, where other languages have braces."""
    braces_every_block = False
    """No body goes without braces, and no condition needs parentheses."""
    has_preprocessor = False
    """`#if`, `#define` and `#include`, where other languages have modules."""
    has_keyword_arguments = False
    has_formatted_strings = False
    """A string with an `f` prefix holds expressions."""
    has_annotations = False
    """Types are optional, and mostly ignored."""
    binds_by: Literal["type", "keyword", "assignment"]
    """What makes a new variable: `int x`, `let x` or `x = 0`."""
    binding_words: tuple[str, ...] = ("for", "let", "const")

    def ends_at_comma(self, masked_text: str, start: int, comma: int) -> bool:
        """Whether a comma outside all brackets ends the statement that begins at `start`."""
        return False

    def is_spread(self, argument: tuple[str, ...]) -> bool:
        """Whether it stands for any number of arguments."""
        return argument[-1] in ("...", "__VA_ARGS__")

    def __repr__(self) -> str:
        return type(self).__name__
