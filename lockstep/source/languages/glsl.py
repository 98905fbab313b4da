"""GLSL, and the shader languages that are spelled like it."""

from lockstep.source.languages.c import CFamily
from lockstep.source.languages.templates import DOLLAR_CONTROL, DOLLAR_VALUE

_GLSL = ".glsl .glslh .comp .vert .frag .geom .tesc .tese"


class Glsl(CFamily):
    suffixes = dict.fromkeys(_GLSL.split(), "glsl") | {".hlsl": "hlsl", ".hlsli": "hlsl"}
    is_evaluated = False
    code_in_string = ""

    # Shaders have no generics, so many are templates without a suffix that says so.
    control_tag, value_tag = DOLLAR_CONTROL, DOLLAR_VALUE

    not_functions = CFamily.not_functions | {"layout", "register"}


GLSL = Glsl()
