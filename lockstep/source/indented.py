"""The statements of Python."""

import re
from collections.abc import Iterator

from lockstep.source.brackets import marks
from lockstep.source.languages import Language
from lockstep.source.pieces import MAX_NESTING, Kind, Piece, SyntaxProblem, TooDeepError

# A pair of brackets with nothing of note inside is passed over in one step.
_STRUCTURE = re.compile(r"[()\[\]{};\n\\](?:(?<=[(\[])[^()\[\]{}\n\\]*+[)\]])?")
_DEFINITION = re.compile(r"[ \t]*(?:async )?(?:def|class) \w")
_INSIDE = rf"[^()\[\]{{}};\n]++|\n(?!{_DEFINITION.pattern})"
_GROUP = rf"[(\[{{](?:{_INSIDE}|NESTED)*+[)\]}}]"
# One match reads most lines, with the blank ones before them.
_ORDINARY = re.compile(
    r"(?: *+\n){0,50}+((?:[^()\[\]{};\n\\]++|NESTED)*+)\n".replace("NESTED", _GROUP)
    .replace("NESTED", _GROUP)
    .replace("NESTED", _GROUP)
    .replace("|NESTED", "")
)
_COMPOUND = re.compile(r"(?:if|elif|else|for|while|with|try|except|finally|def|class|async)\b")
_DOCSTRING = re.compile(r"""(?:[rRbBuU]{0,2}["']s*["'][\s\\]*)+\Z""")
_IMPORT = re.compile(r"(?:import|from)\b")
_BRANCH = re.compile(r"\w+")
_TO_PARENTHESES = bytes.maketrans(b"[]{}", b"()()")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}"))


def split(masked_text: str, language: Language) -> tuple[list[Piece], SyntaxProblem | None]:
    pieces: list[Piece] = []
    problems: list[SyntaxProblem] = []
    indents: list[int] = []
    indent = 0
    for start, end in _logical_lines(masked_text, problems):
        line = masked_text[start:end]
        if not (body := line.strip()):
            continue
        margin = len(line) - len(line.lstrip())
        if language.control_tag and not re.sub(language.control_tag, "", body).strip():
            # Its margin says nothing of the block that it is in.
            pieces.append(
                Piece(start + margin, start + margin + len(body), "directive", len(indents))
            )
            continue
        if start == 0 or masked_text[start - 1] == "\n":
            indent = len(line[:margin].expandtabs())
        while indents and indents[-1] >= indent:
            indents.pop()
        start += margin
        if colon := _header_end(body):
            pieces.append(Piece(start, start + colon, "header", len(indents)))
            indents.append(indent)
            if len(indents) > MAX_NESTING:
                raise TooDeepError(start)
            rest = body[colon:].lstrip()
            start, body, indent = start + len(body) - len(rest), rest, indent + 1
        if body and not _DOCSTRING.match(body):
            kind: Kind = "import" if _IMPORT.match(body) else "simple"
            pieces.append(Piece(start, start + len(body), kind, len(indents)))
    if pieces and pieces[-1].kind == "header" and not masked_text[pieces[-1].end :].strip():
        problems.append(SyntaxProblem(pieces[-1].start, "the file ends where a block should start"))
    return _fold_else_if(pieces, masked_text), next(iter(problems), None)


def is_plainly_whole(masked_text: str) -> bool:
    """A quick test, passed by nearly every file in which `split` finds no problem."""
    if (
        masked_text.rstrip().endswith(":")
        or "\t" in masked_text
        or " " * MAX_NESTING in masked_text
    ):
        return False
    brackets = masked_text.encode(errors="replace").translate(_TO_PARENTHESES, _NOT_BRACKETS)
    for _ in range(MAX_NESTING // 10):
        brackets = brackets.replace(b"()", b"")
    return not brackets


def _logical_lines(masked_text: str, problems: list[SyntaxProblem]) -> Iterator[tuple[int, int]]:
    start = 0
    while start <= len(masked_text):
        ordinary = _ORDINARY.match(masked_text, start)
        end = ordinary.end() - 1 if ordinary else _line_end(masked_text, start, problems)
        yield ordinary.start(1) if ordinary else start, end
        start = end + 1


def _line_end(masked_text: str, start: int, problems: list[SyntaxProblem]) -> int:
    end, continued = len(masked_text), -1
    opened: list[int] = []
    for match in _STRUCTURE.finditer(masked_text, start):
        mark, at = match[0], match.start()
        if mark[1:]:
            continue
        if mark in "([{":
            opened.append(at)
            if len(opened) > MAX_NESTING:
                raise TooDeepError(at)
        elif mark in ")]}":
            if opened:
                opened.pop()
            else:
                problems.append(SyntaxProblem(at, "this bracket closes nothing"))
        elif mark == "\\":
            continued = at + 1
        elif at != continued and (not opened or _DEFINITION.match(masked_text, at + 1)):
            end = at
            break
    problems += (SyntaxProblem(bracket, "this bracket is never closed") for bracket in opened)
    return end


def _header_end(body: str) -> int:
    if body[-1] == ":":
        return len(body)
    if not _COMPOUND.match(body):
        return 0
    lambdas = 0
    for match, depth in marks(body, r":(?!=)|\blambda\b"):
        if depth == 0 and match[0] == "lambda":
            lambdas += 1
        elif depth == 0 and match[0] == ":" and (lambdas := lambdas - 1) < 0:
            return match.end()
    return 0


def _fold_else_if(pieces: list[Piece], masked_text: str) -> list[Piece]:
    def keyword(piece: Piece) -> str:
        word = _BRANCH.match(masked_text, piece.start) if piece.kind == "header" else None
        return word[0] if word else ""

    elses = [at for at, piece in enumerate(pieces[:-1]) if masked_text.startswith("else", piece[0])]
    for position in reversed(elses):
        if keyword(pieces[position]) != "else" or keyword(pieces[position + 1]) != "if":
            continue
        depth, end = pieces[position].depth, position + 1
        while end < len(pieces) and pieces[end].depth > depth:
            end += 1
        block = pieces[position + 1 : end]
        branches = [piece for piece in block[1:] if piece.depth == depth + 1]
        if block and all(p.is_elif or keyword(p) in ("elif", "else") for p in branches):
            block[0] = block[0]._replace(is_elif=True)
            pieces[position:end] = [piece._replace(depth=piece.depth - 1) for piece in block]
    return pieces
