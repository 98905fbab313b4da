"""The CPU features that a function needs, and which features bring others with them."""

import re

from lockstep.semantics.gates import model as m

_ATTRIBUTE = re.compile(r'\btarget(?:_feature|__)?\s*+\(\s*+(?:enable\s*+=\s*+)?"([^"]*+)"')
_BRINGS = {
    "sse4.1": "ssse3",
    "ssse3": "sse3",
    "sse4.2": "sse4.1 popcnt",
    "avx": "sse4.2",
    "avx2": "avx bmi bmi1 bmi2 lzcnt",
    "fma": "avx",
    "f16c": "avx",
    "avxvnni": "avx2 fma f16c",
    "avx512f": "avx2 fma f16c avx512cd",
    "avx512bw": "avx512vl avx512dq",
    "avx512dq": "avx512vl avx512bw",
    "avx512vl": "avx512bw avx512dq",
    **dict.fromkeys(
        ("avx512vnni", "avx512bf16", "avx512fp16", "avx512vbmi", "avx512vbmi2"), "avx512bw"
    ),
    "x86-64-v2": "sse4.2",
    "x86-64-v3": "avx2 fma f16c",
    "x86-64-v4": "avx512bw",
    "sve2": "sve",
}
"""What every chip with the first has too. Each `avx512*` also brings `avx512f`."""
_EVERYWHERE = frozenset({"sse", "sse2", "mmx", "neon", "default"})
_INTRINSICS = {
    "fma": r"_mm(?:256)?_fn?m(?:add|sub|addsub|subadd)_[ps][sd]",
    "f16c": r"_mm(?:256)?_cvt(?:ph_ps|ps_ph)",
    "avx2": r"_mm256_(?:add|sub|mullo|madd|maddubs|shuffle|s[lr][la]i)_epi\d++",
    "avx512f": r"_mm512_\w++",
    "avx512bw": r"_mm512_(?:add|sub|mullo|madd|maddubs|shuffle)_epi(?:8|16)",
    "avx512vnni": r"_mm\d*+_dp(?:bus|wss)ds?_epi32",
    "avxvnni": r"_mm\d*+_dp(?:bus|wss)ds?_avx_epi32",
    "avx512bf16": r"_mm\d*+_(?:dpbf16_ps|cvtne2?ps_pbh)",
}


def declared_by(function: m.HostFunction) -> list[str]:
    """The features that its attributes compile it with."""
    source = function.at.source
    # An attribute may stand before the function's span.
    start = max(source.masked_text.rfind(mark, 0, function.at.start) for mark in ";{}") + 1
    listed = _ATTRIBUTE.findall(source.code, start, function.header.end)
    features = (feature.strip(" +") for one in listed for feature in one.split(","))
    return [feature for feature in features if "=" not in feature and not feature.startswith("no-")]


def needs_of(function: m.HostFunction) -> dict[str, str]:
    """Each feature, with what shows that it is needed."""
    needs = dict.fromkeys(declared_by(function), "is compiled with it")
    text = function.at.source.masked_text[function.header.end : function.at.end]
    # With a test of its own, or under an `#if`, an intrinsic may never run.
    if "_mm" in text and not re.search(r"#\s*(?:if|\[cfg)|cfg!|_detected|cpu_supports", text):
        for feature, pattern in _INTRINSICS.items():
            if used := re.search(rf"\b{pattern}\b", text):
                needs[feature] = f"calls `{used[0]}`"
    return {feature: why for feature, why in needs.items() if feature not in _EVERYWHERE}


def brings(feature: str) -> set[str]:
    """With the feature itself."""
    found = [feature]
    for known in found:
        more = [*_BRINGS.get(known, "").split(), *["avx512f"] * known.startswith("avx512")]
        found += [other for other in more if other not in found]
    return set(found)
