import pytest

from lockstep.core.config.load import PACKS, load_named
from lockstep.semantics.targets.predefined import Predefined, predefined
from tests.semantics.targets.project import FILL, WGMMA, single

KERNEL = f"__global__ void k() {{ {WGMMA} }}\n"


@pytest.mark.parametrize(
    ("arch", "keys", "complaint"),
    [
        ("sm90a", "", "unknown architecture `sm90a`; did you mean `sm_90a`?"),
        ("gfx942", 'compiler = "scael"', "did you mean `scale`?"),
        ("gfx942", 'compiler = "nvcc"', "gfx942 is built by hip or scale"),
        ("sm_80", 'origin = "gpus"', "did you mean `gpu`?"),
        ("sm_80", "[instruction.wgma]\non.nvcc = []", "needs `match`"),
        ("sm_80", "[instruction.wgmma]\non.nvc = []", "did you mean `nvcc`?"),
        ("sm_80", '[target.b]\narch = "sm_80"\nsources = ["no/*.cu"]', "`no/*.cu` matches no file"),
    ],
)
def test_mistakes_in_the_rules(tree, arch, keys, complaint):
    result = single(tree, FILL, arch, keys).run("check")
    assert result.code == 2 and complaint in result.err + result.out


def test_a_target_may_have_no_sources(tree):
    assert single(tree, FILL, keys='[target.host-only]\narch = "gfx942"').findings() == []


def test_users_override_the_pack(tree):
    assert len(single(tree, KERNEL).findings()) == 1
    assert single(tree, KERNEL, keys='[instruction.wgmma]\non.nvcc = ["sm_80+"]').findings() == []
    tile = "#if __CUDA_ARCH__ == 800\n__global__ void k() { __shared__ int a[9]; a[0]; }\n#endif"
    assert len(single(tree, tile, keys="[arch.sm_80]\nshared-memory = 32").findings()) == 1


def test_users_add_to_the_pack(tree):
    keys = """
        [arch.sm_200]
        defines = ["__CUDA_ARCH__=2000"]
        [instruction.leap]
        match = ["leap.f3"]
        on.nvcc = ["sm_300+"]
    """
    source = '__global__ void k() { asm("cp.async.wait_all; leap.far.f4; leap.far.f3;"); }'
    (finding,) = single(tree, source, "sm_200", keys).findings()
    assert finding["message"].startswith("`leap.far.f3` is not supported")


def test_undefined_is_told_from_unknown(tree):
    keys = """
        compiler = "scale"
        defines = ["TILE=64", "FAST"]
        unknown = ["SITE_*"]
        undefined = ["__MINE__"]
        [target.other]
        arch = "sm_80"
        defines = ["__OTHERS__"]
    """
    facts = single(tree, FILL, "gfx1151", keys).facts()
    assert predefined(facts, "gpu").items() >= {"TILE": "64", "FAST": "1", "__SCALE__": "1"}.items()
    expected = dict.fromkeys(["__HIP_PLATFORM_AMD__", "SLOW", "__MINE__", "__OTHERS__"], False)
    expected |= dict.fromkeys(["SITE_WIDE", "__linux__", "__gfx1151__"]) | {"__CUDA_ARCH__": True}
    assert {name: Predefined(facts, "gpu").is_defined(name) for name in expected} == expected


def test_the_pack_names_only_its_own_compilers_and_architectures():
    pack = load_named(str(PACKS / "hardware.toml")).rules
    assert {arch.compiler for arch in pack.arch.values()} <= set(pack.compiler)
    for instruction in pack.instruction.values():
        assert instruction.match and set(instruction.on) <= set(pack.compiler)
        named = {arch.rstrip("+") for archs in instruction.on.values() for arch in archs}
        assert {name for name in named if name.isidentifier()} <= set(pack.arch)
