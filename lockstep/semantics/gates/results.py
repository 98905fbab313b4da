"""What the analyses of host code hand to their rules. Importing this loads no parser."""

from typing import NamedTuple

from lockstep.core.findings import Site


class Reached(NamedTuple):
    """A call that leads to a launch."""

    site: Site
    launch: Site
    tests: tuple[str, ...] = ()
    """The conditions on the way, in words."""
    example: tuple[str, ...] = ()
    """Free values that reach it."""
    settings: tuple[str, ...] = ()
    """The flags and environment variables that were read on the way."""
    opaque: tuple[str, ...] = ()
    """What the answer hangs on. If there is nothing, the launch is certainly reachable."""


Reach = tuple[Reached, ...]


CPU_TESTS = ("is_x86_feature_detected", "is_aarch64_feature_detected", "__builtin_cpu_supports")
GPU_TESTS = (
    *("major", "cc_major", "cudaDevAttrComputeCapabilityMajor", "COMPUTE_CAPABILITY_MAJOR"),
    *("get_device_capability", "compute_capability", "sm_version", "SMVersion", "smVersion"),
    *("sm_arch", ".cc", " cc"),
)
"""A file that tests a GPU's compute capability has one of these."""


class WeakGate(NamedTuple):
    """A test of the hardware lets in a chip that cannot run the kernel behind it."""

    kernel: str
    chip: str
    site: Site
    test: Site
    testing_caller: str | None
    """A caller that tests the hardware too, and so may keep the chip out."""
    need: Site | None = None
    is_target: bool = False


class NameTest(NamedTuple):
    """A test of a proxy's name that steers behaviour."""

    site: Site
    names: tuple[str, ...]
    """All that it compares the field with, in the proxy or not."""


class NameTests(NamedTuple):
    steering: tuple[NameTest, ...]
    unread: tuple[Site, ...]


class UncoveredVariant(NamedTuple):
    """A variant that a gate admits and its dispatch may not handle."""

    variant: str
    gate: Site
    arms: Site
    is_refused: bool
    """Whether the dispatch fails, rather than doing nothing."""
    opaque: tuple[str, ...] = ()


class Coverage(NamedTuple):
    gaps: tuple[UncoveredVariant, ...]
    variants: int


class Skip(NamedTuple):
    """A test that can pass without asserting."""

    site: Site
    exits: tuple[Site, ...] = ()
    """The `return`s, where they are not in the test itself."""
    depends: tuple[str, ...] = ()
    has_assertion: bool = True
    is_ignored: bool = False
    is_undecided: bool = False
    is_script: bool = False
    """It passes by exiting with 0."""


class ParityTests(NamedTuple):
    skips: tuple[Skip, ...]
    tests: tuple[Site, ...]
    uncalled: tuple[str, ...]
    """The siblings that no test calls."""
