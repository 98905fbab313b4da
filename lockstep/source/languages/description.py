"""All that lockstep has to know about a language in order to read it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar, Literal

if TYPE_CHECKING:
    from lockstep.source.pieces import Piece, SyntaxProblem

LanguageName = Literal["python", "c", "rust"]

# An unclosed comment or string runs to its natural end, so that no input takes quadratic time.
QUOTED = r'"(?:[^"\\\n]++|\\.)*+"?'


class Language:
    """Each language is a subclass with one instance.

    Every hook imports them all. So patterns stay text until used, and methods import late.
    """

    name: ClassVar[LanguageName]
    suffixes: ClassVar[Mapping[str, str]]
    """Each with its name after a markdown fence."""
    grammar: ClassVar[str]
    """The tree-sitter package."""

    comment: ClassVar[str]
    string: ClassVar[str]
    string_prefix: ClassVar[str]

    function_head: ClassVar[str]
    """Matches the start of a header that says, in its first group, which function it defines."""
    function_line: ClassVar[str]
    """Finds the margin and name of a likely function in text that is not yet split."""
    scope_separator: ClassVar[str] = "::"

    is_indented: ClassVar[bool] = False
    """Indentation makes blocks, where other languages have braces."""
    has_preprocessor: ClassVar[bool] = False
    """`#if`, `#define` and `#include`, where other languages have modules."""
    has_keyword_arguments: ClassVar[bool] = False
    has_formatted_strings: ClassVar[bool] = False
    """A string with an `f` prefix holds expressions."""
    has_annotations: ClassVar[bool] = False
    """Types are optional, and mostly ignored."""
    binds_by: ClassVar[Literal["type", "keyword", "assignment"]]
    """What makes a new variable: `int x`, `let x` or `x = 0`."""

    def split(self, masked_text: str) -> "tuple[list[Piece], SyntaxProblem | None]":
        raise NotImplementedError

    def is_spread(self, argument: tuple[str, ...]) -> bool:
        """Whether it stands for any number of arguments."""
        return argument[-1] in ("...", "__VA_ARGS__")

    def __repr__(self) -> str:
        return type(self).__name__
