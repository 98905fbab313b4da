"""WGSL, with the C preprocessor that libraries put on top of it."""

import re

from lockstep.source.languages.c import CFamily
from lockstep.source.languages.description import QUOTED, Language
from lockstep.source.languages.rust import RUST
from lockstep.source.languages.templates import DOLLAR_VALUE, JINJA_VALUE


class Wgsl(Language):
    name = "wgsl"
    suffixes = {".wgsl": "wgsl"}
    sign = r"@(?:compute|group|builtin)\b|\bvar(?:<| \w+ *[:=])|\bvec[234]<|\blet .{0,99}\b\d+u\b"

    comment = RUST.comment
    string = QUOTED
    value_tag = f"{JINJA_VALUE}|{DOLLAR_VALUE}"

    function_head = rf"{CFamily.function_head}|{RUST.function_head}"
    function_line = RUST.function_line

    braces_every_block = has_preprocessor = True
    binds_by = "keyword"
    binding_words = ("let", "const", "var", "override")

    def ends_at_comma(self, masked_text: str, start: int, comma: int) -> bool:
        """After a field of a struct."""
        is_last_on_line = re.compile(r" *+\n").match(masked_text, comma + 1)
        return bool(is_last_on_line) and masked_text.find(":", start, comma) >= 0


WGSL = Wgsl()
