"""Ask the real compilers, and write rules/hardware/."""
