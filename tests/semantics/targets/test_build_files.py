import json
import tomllib

import pytest

from lockstep.semantics.targets.build_files import chips, guesses
from tests.semantics.targets.project import FILL, WGMMA, in_kernel, single, summary

RULE = "unsupported-on-target"
HOPPER = in_kernel(WGMMA)
SWITCHED = f"#include <lib/config.h>\n#if defined(FAST) && LEVEL == 2\n{HOPPER}#endif\n"
ERROR = [("error", RULE, "src/k.cu::k")]


def database(tree, *commands, at="build/compile_commands.json", top=None):
    top = top or tree.root
    entries = [
        {"directory": f"{top}/build", "file": f"{top}/{file}"}
        | ({"command": command} if isinstance(command, str) else {"arguments": command})
        for file, command in commands
    ]
    files = {"src/k.cu": SWITCHED, "inc/lib/config.h": "#define LEVEL 2\n", ".gitignore": "build\n"}
    return tree.write(files | {at: json.dumps(entries)})


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (
            "-gencode arch=compute_80,code=sm_86 -gencode=arch=compute_90a,code=sm_90a",
            "sm_80 sm_90a",
        ),
        ('"--generate-code=arch=compute_75,code=[compute_75,sm_75]"', "sm_75"),
        ("-arch sm_100f --gpu-architecture=compute_89", "sm_100f sm_89"),
        ("--offload-arch=gfx90a:xnack-,gfx1100 --cuda-gpu-arch=sm_70", "gfx90a gfx1100 sm_70"),
        ("-march=sm_80 -arch=native -arch x86_64 -DNAME=sm_80", ""),
    ],
)
def test_chips_in_flags(flags, expected):
    assert chips.in_flags(flags) == expected.split()


@pytest.mark.parametrize(
    "command",
    [
        "nvcc -arch=sm_80 -DFAST -I../inc -c k.cu",
        'nvcc -arch=sm_80 -D FAST=1,X=2 "-DNAME=\\"a b\\"" -isystem ../inc -I/usr/include',
        ["clang++", "--offload-arch=sm_80", "-DFAST", "-I", "../inc"],
        "nvcc -arch=sm_80 -Xcompiler=-fPIC,-DFAST -Xcompiler '-Wall -I../inc'",
        "nvcc -arch=sm_80 -DFAST --options-file includes.rsp",
        "nvcc -arch=sm_80 -include ../inc/fast.h @includes.rsp",
    ],
)
def test_a_database_needs_no_rules(tree, command):
    database(tree, ("src/k.cu", command), ("src/host.cc", "c++ -DFAST"))
    tree.write({"build/includes.rsp": '-I"../inc"\n', "inc/fast.h": "#define FAST\n"}).commit()
    assert summary(tree.findings()) == ERROR
    assert "build/compile_commands.json" in tree.run("check").out


def test_each_source_has_its_own_chips_and_flags(tree):
    old, new = "nvcc -arch=sm_80 -I../inc", "nvcc -arch=sm_90a -I../inc -DFAST"
    database(tree, ("src/k.cu", old), ("src/[j].cu", f"{old} -DFAST"), ("src/h.cu", new))
    tree.write({"src/[j].cu": SWITCHED, "src/h.cu": SWITCHED})
    assert summary(tree.findings()) == [("error", RULE, "src/[j].cu::k")]


@pytest.mark.parametrize("top", ["/elsewhere/src", "C:\\work\\project"])
def test_a_database_from_another_machine(tree, top):
    database(tree, ("src/k.cu", f"nvcc -arch=sm_80 -DFAST -I{top}/inc"), top=top)
    assert summary(tree.findings()) == ERROR


def test_an_edit_to_the_database_is_seen(tree):
    database(tree, ("src/k.cu", "nvcc -arch=sm_90a -DFAST -I../inc"))
    assert tree.findings() == []
    assert summary(tree.edit("build/compile_commands.json", "sm_90a", "sm_80").findings()) == ERROR


def test_declared_targets_win_unless_the_database_is_named(tree):
    single(database(tree, ("src/k.cu", "nvcc -arch=sm_80 -DFAST -I../inc")), FILL)
    assert tree.findings() == []
    key = 'compile-commands = "build/compile_commands.json"\n'
    assert (
        summary(tree.write({"lockstep.toml": key + tree.read("lockstep.toml")}).findings()) == ERROR
    )
    result = tree.write({"build/compile_commands.json": None}).run("check")
    assert result.code == 2 and "does not exist" in result.err


def test_a_chip_that_is_not_known_is_named(tree):
    database(tree, ("src/k.cu", "nvcc -arch=sm_80 -gencode arch=compute_990,code=sm_990"))
    assert "less sm_990" in tree.run("check").out


@pytest.mark.parametrize(
    "text", ["[{", "{}", '[{"file": "k.cu", "command": "nvcc -arch=sm_80 \\"x"}]']
)
def test_a_broken_database_is_no_pass(tree, text):
    result = tree.write({"k.cu": FILL, "compile_commands.json": text}).run("check")
    assert result.code == 2 and "compile_commands.json" in result.err


def test_arch_tries_all_gpu_sources_if_none_are_known(tree):
    tree.write({"src/k.cu": '#include "generated.h"\n' + HOPPER})
    assert summary(tree.findings("--arch", "sm_75")) == ERROR
    assert tree.findings("--arch", "sm_90a") == []


def test_arch_keeps_the_known_sources_and_their_flags(tree):
    database(tree, ("src/k.cu", "nvcc -arch=sm_90a -DFAST -I../inc")).write({"other.cu": HOPPER})
    assert summary(tree.findings("--arch", "sm_75,sm_90a")) == ERROR


@pytest.mark.parametrize("arch", ["sm75", ""])
def test_arch_refuses_what_is_no_chip(tree, arch):
    result = single(tree, FILL).run("check", "--arch", arch)
    assert result.code == 2 and "--arch: unknown architecture" in result.err


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("CMakeLists.txt", "set(CMAKE_CUDA_ARCHITECTURES\n 80-real # 70\n 90a)", "sm_80 sm_90a"),
        ("a.cmake", 'list(APPEND CMAKE_HIP_ARCHITECTURES "gfx942;gfx1100")', "gfx942 gfx1100"),
        (
            "a.cmake",
            'set_target_properties(t PROPERTIES CUDA_ARCHITECTURES "75;86")',
            "sm_75 sm_86",
        ),
        ("setup.py", 'flags = ["-gencode", "arch=compute_89,code=sm_89"]', "sm_89"),
        ("setup.py", 'os.environ["TORCH_CUDA_ARCH_LIST"] = "8.0 9.0a+PTX"', "sm_80 sm_90a"),
        ("setup.py", 'os.getenv("TORCH_CUDA_ARCH_LIST", "7.5;12.0")', "sm_75 sm_120"),
        ("Makefile", "FLAGS += --offload-arch=gfx90a", "gfx90a"),
        ("build.sh", "cmake -DCMAKE_CUDA_ARCHITECTURES=86 -j 75", "sm_86"),
    ],
)
def test_init_proposes_the_chips_that_the_build_names(tree, path, text, expected):
    assert (
        tree.write({"src/k.cu": FILL, path: f"\n# -arch=sm_70\n\n{text}\n".encode()})
        .run("init")
        .code
        == 0
    )
    rules = tree.read("lockstep.toml")
    assert list(tomllib.loads(rules)["target"]) == expected.split()
    assert f"# from {path}:4" in rules and tree.findings() == []


def test_init_keeps_a_chips_own_files_from_the_others(tree):
    flags = "set(CMAKE_CUDA_ARCHITECTURES 80 90a 100a 990)"
    tree.write({"CMakeLists.txt": flags, "src/k.cu": FILL, "src/k_sm90.cu": HOPPER}).run("init")
    assert tree.findings() == []
    assert "# [target.sm_990]" in tree.read("lockstep.toml")
    assert "sm_90a builds" in tree.run("targets", "src/k_sm90.cu").out


def test_init_does_not_guess_sources_where_each_module_has_its_own_chips(tree):
    flags = 'sm89_flags = [\n  "-arch=sm_89"]\nsm90a_flags = ["-arch=sm_90a"]\n'
    result = tree.write({"jit.py": flags, "src/k.cu": HOPPER}).run("init", "--dry-run")
    assert "# [target.sm_89]  # from jit.py:2" in result.out
    assert "target" not in tomllib.loads(result.out)


def test_a_large_database_after_one_for_the_cpu(tree):
    database(tree, ("src/k.cu", "c++"))
    gpu = ("src/k.cu", "nvcc -arch=sm_80 -DFAST -I../inc")
    database(
        tree, gpu, ("src/a.cc", "x" * 9 * 2**20), at="build/gpu/compile_commands.json"
    ).commit()
    assert summary(tree.findings()) == ERROR


def test_a_database_is_not_followed_out_of_the_root(tree):
    (tree.root.parent / "outside.json").write_text("private")
    tree.write({"k.cu": FILL}).link("compile_commands.json", "../outside.json")
    assert tree.findings("--arch", "sm_80") == []
    result = tree.write({"lockstep.toml": 'compile-commands = "../outside.json"'}).run("check")
    assert result.code == 2 and "outside the root" in result.err


def test_a_chip_of_one_package_gets_only_its_sources(tree):
    lists = 'os.environ["TORCH_CUDA_ARCH_LIST"] = "{}"\n'.format
    scripts = {"setup.py": lists("8.0"), "src/norm/setup.py": lists("7.0;8.0")}
    tree.write({"src/norm/n.cu": FILL, "src/k.cu": HOPPER, **scripts}).run("init")
    targets = tomllib.loads((tree.root / "lockstep.toml").read_text())["target"]
    assert targets["sm_70"]["sources"] == ["src/norm/**/*.cu"]
    assert targets["sm_80"]["sources"] == ["src/**/*.cu"]


GUESS = [("warning", RULE, "src/k.cu::k")]
WHOLE = "set(CMAKE_CUDA_ARCHITECTURES 80)\n"
EXTENSION = 'CUDAExtension("{}",\n  extra_compile_args=["-arch=sm_{}"]),\n'.format


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        ({"CMakeLists.txt": WHOLE + "add_library(a src/k.cu)"}, ERROR),
        ({"CMakeLists.txt": WHOLE + "file(GLOB all src/*.cu)"}, ERROR),
        ({"CMakeLists.txt": WHOLE + "add_library(a src/other.cu)"}, GUESS),
        ({"CMakeLists.txt": WHOLE + "list(APPEND CMAKE_CUDA_ARCHITECTURES 86)"}, ERROR),
        ({"CMakeLists.txt": WHOLE + "set(FAST_ARCHS 90a)"}, GUESS),
        ({"CMakeLists.txt": WHOLE + 'set_property(SOURCE a PROPERTY X "-arch=sm_90a")'}, GUESS),
        ({"CMakeLists.txt": WHOLE, "src/CMakeLists.txt": WHOLE.replace("80", "90a")}, GUESS),
        ({"a.cmake": "set(X PROPERTIES CUDA_ARCHITECTURES 80)\n" * 2}, ERROR),
        ({"a.cmake": "PROPERTIES CUDA_ARCHITECTURES 80)\nPROPERTY CUDA_ARCHITECTURES 90a)"}, GUESS),
        ({"Makefile": "F = -arch=sm_80\nG = -O2\nF += -arch=sm_86\n"}, ERROR),
        ({"Makefile": "F = -arch=sm_80\nG = -arch=sm_90a\n"}, GUESS),
        ({"setup.py": 'f = []\nf.append("-arch=sm_80")\nf += [\n"-arch=sm_86"]'}, ERROR),
        ({"setup.py": EXTENSION("a", 80) + EXTENSION("b", "90a")}, GUESS),
        ({"CMakeLists.txt": "set(CMAKE_CUDA_ARCHITECTURES 90a)", "ci.sh": WHOLE}, ERROR),
        ({"Makefile": "F = -arch=sm_90a", "Dockerfile": "ENV TORCH_CUDA_ARCH_LIST=8.0"}, []),
    ],
)
def test_only_a_source_that_is_surely_built_for_a_chip_gives_an_error(tree, scripts, expected):
    assert tree.write({"src/k.cu": HOPPER, **scripts}).run("init").code == 0
    assert summary(tree.findings()) == expected


def test_a_job_does_not_widen_the_sources_of_a_folders_own_script(tree):
    files = {"src/gpu/CMakeLists.txt": WHOLE, "ci.sh": WHOLE, "src/gpu/a.cu": FILL}
    tree.write({"src/k.cu": HOPPER, **files}).run("init")
    assert tree.findings() == []


def test_cuda_sources_are_a_guess_for_amd_if_the_build_has_both(tree):
    amd = "set(CMAKE_HIP_ARCHITECTURES gfx942)\n"
    for script, guessed in ((amd, None), (amd + WHOLE, ["**"])):
        rules = tree.write({"CMakeLists.txt": script, "k.cu": FILL}).run("init", "--dry-run").out
        assert tomllib.loads(rules)["target"]["gfx942"].get("guessed") == guessed


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"CMakeLists.txt": WHOLE.replace("80", "90a")}, ERROR),
        ({"CMakeLists.txt": WHOLE + "set(FAST_ARCHS 90a)"}, GUESS),
        ({"CMakeLists.txt": "set(CMAKE_HIP_ARCHITECTURES gfx942)"}, GUESS),
    ],
)
def test_arch_is_as_sure_of_a_source_as_the_build(tree, files, expected):
    assert (
        summary(tree.write({"src/k.cu": HOPPER, **files}).findings("--arch", "sm_86")) == expected
    )


def test_arch_doubts_a_source_that_is_named_after_another_chip(tree):
    found = tree.write({"src/k.cu": HOPPER, "src/k_sm90.cu": HOPPER}).findings("--arch", "sm_80")
    assert summary(found) == [*ERROR, ("warning", RULE, "src/k_sm90.cu::k")]
    assert "the build may not compile this source" in found[1]["details"][0]


@pytest.mark.parametrize(
    ("own", "tried", "expected"),
    [("sm_90a", "sm_89", GUESS), ("sm_90a", "sm_120", GUESS), ("sm_86", "sm_89", ERROR)],
)
def test_arch_doubts_what_only_a_special_or_newer_chip_builds(tree, own, tried, expected):
    rules = '[target.old]\narch = "sm_75"\nsources = ["a.cu"]\n'
    rules += f'[target.new]\narch = "{own}"\nsources = ["src/*.cu"]\n'
    source = f"#if __CUDA_ARCH__ / 10 == {tried[3:]}\n{HOPPER}#endif\n"
    tree.write({"lockstep.toml": rules, "a.cu": FILL, "src/k.cu": source})
    assert summary(tree.findings("--arch", tried)) == expected


def test_guesses_are_written_as_few_globs():
    paths = ["a/x.cu", "a/y[1].cu", "a/b/x.cu", "a/b/c/x.cu"]
    assert guesses.all_but({"a/x.cu"}, paths) == ("a/b/**", "a/y[[]1].cu")
    assert guesses.all_but(set(), paths) == ("**",)
