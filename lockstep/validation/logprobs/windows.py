"""Cut a text into prompts. The cuts need no tokenizer, so every server gets the same ones."""

from typing import NamedTuple


class Prompt(NamedTuple):
    text: str
    line: int


def cut(text: str, size: int) -> list[Prompt]:
    """Prompts of at most `size` characters, which end between words where they can."""
    prompts, start, line = [], 0, 1
    while start < len(text):
        end = start + size
        if end < len(text):
            gap = max(text.rfind(space, start + size // 2 + 1, end + 1) for space in " \n")
            end = gap if gap > start else end
        piece = text[start:end]
        if not piece.isspace():
            prompts.append(Prompt(piece, line))
        start, line = end, line + piece.count("\n")
    return prompts
