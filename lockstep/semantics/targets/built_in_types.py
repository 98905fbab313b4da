"""The sizes of the types that C++ and the GPU toolkits bring."""

import re

from lockstep.semantics.targets.declarations import unqualified

_SCALARS = {"char": 1, "short": 2, "int": 4, "long": 8, "longlong": 8, "float": 4, "double": 8}
_SIZES = {
    **_SCALARS,
    **dict.fromkeys(("bool", "byte"), 1),
    **dict.fromkeys(("half", "_Float16", "__bf16", "ushort", "half_t", "bfloat16_t"), 2),
    **dict.fromkeys(("unsigned", "signed", "uint"), 4),
    **dict.fromkeys(("size_t", "ptrdiff_t", "intptr_t", "uintptr_t"), 8),
}
_SIZED = re.compile(
    r"u?int(?P<bits>8|16|32|64)_t"
    rf"|u?(?P<lane>{'|'.join(_SCALARS)})(?P<lanes>[1-4])"
    r"|_*(?:nv_|hip_)?(?:(?P<half>half|bfloat16)(?P<pair>2)?|fp8(?:x(?P<bytes>[24]))?_\w+)"
)


def built_in_size(names: list[str]) -> int:
    """From the words of its name. Zero if it is no such type."""
    names = list(map(unqualified, names))
    if len(names) > 1:
        names = [name for name in names if name not in ("unsigned", "signed", "int")] or ["int"]
    if len(set(names)) != 1:
        return 0
    found = _SIZED.fullmatch(names[0])
    if not found:
        return _SIZES.get(names[0], 0)
    if found["bits"]:
        return int(found["bits"]) // 8
    if found["lane"]:
        return _SCALARS[found["lane"]] * int(found["lanes"])
    return 2 * int(found["pair"] or 1) if found["half"] else int(found["bytes"] or 1)
