"""What the analyses of host code hand to their rules. Importing this loads no parser."""

from typing import Literal, NamedTuple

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
    doubt: str = ""
    """Why the chip may not get this kernel at all."""


class NameTest(NamedTuple):
    """A test of a proxy's name that steers behaviour."""

    site: Site
    names: tuple[str, ...]
    """All that it compares the field with, in the proxy or not."""


class NameTests(NamedTuple):
    steering: tuple[NameTest, ...]
    unread: tuple[Site, ...]


class Refusal(NamedTuple):
    """Some inputs that a gate admits and its dispatch does not handle."""

    text: str
    """Which inputs, in words. Empty for all."""
    variants: tuple[str, ...]
    """The same inputs, one by one."""
    sites: tuple[Site, ...]
    """Where the gate admits each of the variants."""
    evidence: Site
    kind: Literal["refused", "likely", "idle", "unknown"] = "refused"
    """`likely` rests on a relation between sizes that lockstep cannot solve. For `idle` the
    dispatch does nothing."""
    opaque: tuple[str, ...] = ()
    """What an `unknown` one hangs on."""
    is_of_variants: bool = True
    """Whether it is about types and the like, rather than layouts or sizes."""


class OperationSupport(NamedTuple):
    name: str
    """Empty if the dispatch is about one operation."""
    gate: Site
    arm: Site
    is_admitted: bool
    """For some input."""
    is_implemented: bool
    refusals: tuple[Refusal, ...] = ()
    unfollowed: tuple[Site, ...] = ()
    """Where lockstep gave up. The label says why."""
    is_idle: bool = False
    """There is nothing to run for it, as for a reshape."""

    @property
    def state(self) -> Literal["overclaimed", "unchecked", "admitted", "implemented", "absent"]:
        """Its cell in the matrix."""
        if any(refusal.kind == "refused" for refusal in self.refusals):
            return "overclaimed"
        if self.unfollowed or self.refusals:
            return "unchecked"
        if self.is_admitted:
            return "admitted"
        return "implemented" if self.is_implemented and not self.is_idle else "absent"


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
