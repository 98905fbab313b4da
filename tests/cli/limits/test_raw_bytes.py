"""Bytes that are not UTF-8 crash no rule, cache or output, and a port keeps them as they are."""

import json
import re

import pytest

from lockstep.core.text import decode, decode_verbatim, encode
from tests.manual_examples import examples
from tests.output.samples import RULES_WITH_EXAMPLES, siblings

GBK = "同步前缀和".encode("gbk")
DAMAGE = {
    "strings": lambda data: re.sub(rb'"([^"\n]*)"', b'"\\1' + GBK + b'"', data),
    "names": lambda data: re.sub(rb"\b([a-z_]+)\(", b"\\1\xf6(", data),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
@pytest.mark.parametrize("rule", RULES_WITH_EXAMPLES)
def test_no_rule_crashes(tree, rule, damage):
    for stage in ("Given", "Failing"):
        tree.commit()
        for file in examples(rule)[stage]:
            (tree.root / file.path).unlink(missing_ok=True)
            data = file.content.encode()
            if file.language == "symlink":
                tree.link(file.path, file.content.strip())
            else:
                tree.write({file.path: data if file.language == "toml" else damage(data)})
    for command in ("check --format=sarif", "report", "port --write", "waive --all --reason=a"):
        assert "internal error" not in tree.run(*command.split()).err


def with_gbk_edit(tree):
    siblings(tree).commit()
    edit = b"    wait('%b')  # %b\n    store(" % (GBK, GBK)
    edited = tree.read("k_sm90.py").encode().replace(b"    store(", edit)
    tree.write({"k_sm90.py": edited})


def test_a_finding_that_quotes_them_can_be_shown_and_waived(tree):
    with_gbk_edit(tree)
    for output in ("text", "json", "sarif", "github"):
        result = tree.run("check", "--format", output)
        assert result.code == 1 and "wait(" in result.out
    assert json.dumps(tree.findings(), ensure_ascii=False).encode()  # No lone surrogate.
    assert tree.run("waive", "--all", "--reason", "meant").code == 0
    assert tree.loud() == []


def test_a_port_carries_them_into_an_ascii_file_but_not_into_utf8(tree):
    plain = b"void kernel(int* x) {\n  load(x);\n  store(x);\n}\n"
    edited = plain.replace(b"  store", b'  wait("%b");  // %b\n  store' % (GBK, GBK))
    rules = '[family.k]\npattern = "k_{target}.cu"\n'
    tree.write({"lockstep.toml": rules, "k_a.cu": plain, "k_b.cu": plain}).commit()
    tree.write({"k_a.cu": edited, "k_b.cu": plain + "// é\n".encode()})
    assert tree.run("port", "--write").code == 1
    assert tree.write({"k_b.cu": plain}).run("port", "--write").code == 0
    assert (tree.root / "k_b.cu").read_bytes() == edited


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_every_unicode_form_is_read_and_written_back(codec, mark):
    data = f"{mark}x = 'é'\r\n".encode(codec)
    assert decode(data, "a.py") == "x = 'é'\n"
    assert encode(*decode_verbatim(data, "a.py")) == data
