"""Objective-C and Objective-C++, in which Metal's host code is written."""

from lockstep.source.languages.c import CFamily


class ObjectiveC(CFamily):
    suffixes = {".m": "objc", ".mm": "objc"}
    shared_suffixes = (".m",)  # MATLAB.
    sign = r"^(?:\# *(?:import|include)\b|@(?:interface|implementation|import)\b|.*\) *\{$)"

    control_tag = (
        r"@(?:interface|implementation|end|optional|required|protocol(?= ))\b[^\n{;/]*+(?<! )"
        r"|@end\b"
    )
    function_head = rf"{CFamily.function_head}|[-+]\s*+\([^{{]*?\)\s*+(\w+)"


OBJECTIVE_C = ObjectiveC()
