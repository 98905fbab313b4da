"""The chips that a compiler's flags or a build's list name."""

import re

from lockstep.core.config.model import Config, Rules
from lockstep.core.config.targets import Target
from lockstep.core.errors import LockstepError

# Device code is compiled for the virtual architecture, so `code=` does not count.
_FLAG = re.compile(
    r"(?:(?<![\w-])--?(?:arch|gpu-architecture|offload-arch|cuda-gpu-arch|amdgpu-target)"
    r"""[=\s"',]{1,8}|\barch=)((?:(?:sm_|compute_|gfx)[\w:+-]++,?)++)"""
)
_NAMED = re.compile(r"\b(?:sm|compute)_(\d{2,3}[af]?)\b|\b(gfx\d{1,3}[\da-f])\b")
_LISTED = re.compile(
    r"(?<![\w.$-])(?:(?:sm_|compute_)?(\d{1,2})\.?(\d[af]?)(?:-real|-virtual|\+PTX)?"
    r"|(gfx\d{1,3}[\da-f]))(?![\w.])"
)


def in_flags(text: str) -> list[str]:
    """From `-gencode`, `-arch`, `--offload-arch` and their other spellings."""
    named = (found for flag in _FLAG.findall(text) for found in _NAMED.findall(flag))
    return list(dict.fromkeys(amd or f"sm_{number}" for number, amd in named))


def in_list(text: str) -> list[str]:
    """From a list such as `80;90a-real`, `8.0 9.0+PTX` or `gfx942;gfx1100`."""
    found = _LISTED.findall(text)
    return list(dict.fromkeys(amd or f"sm_{major}{minor}" for major, minor, amd in found))


def is_amd(chip: str) -> bool:
    return chip.startswith("gfx")


def order(chip: str) -> tuple[bool, int, str]:
    """NVIDIA before AMD, and the oldest first."""
    found = re.search(r"gfx(\d+)[\da-f]\b|(\d{1,9})", chip)
    number = 0 if not found else int(found[1]) * 10 if found[1] else int(found[2])
    return is_amd(chip), number, chip


def can_check(config: Config, target: Target) -> bool:
    """Whether the hardware pack, or the rules, know its chip, compiler and toolkit."""
    from lockstep.semantics.targets.hardware import platform_of  # A warm run needs none of it.

    rules = config.rules
    alone = Rules(target={"": target}, arch=rules.arch, compiler=rules.compiler)
    try:
        platform_of(Config(alone, ""), "")
    except LockstepError:
        return False
    return True
