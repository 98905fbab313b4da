from textwrap import dedent, indent

import pytest

RULES = '[proxy.latent]\nfield = "family"\nvalues = ["heron"]\nprefer = "rank > 0"\n'
FRAMES = {
    "rs": "{}\npub fn can_batch(c: &Config, family: &str) -> bool {{\n{}\n}}\n",
    "py": "{}\ndef can_batch(c, family):\n{}\n",
    "cc": "{}\nbool can_batch(const Config& c, const char* family) {{\n{}\n}}\n",
}

STEERS = [
    ('cc',
     'return c.family != "heron"sv;'),
    ('cc',
     'return c.family.compare(0, 5, "heron") != 0;'),
    ('py',
     'HERON = "heron"\n'
     'LATENT = {HERON}\n'
     '---\n'
     'return family not in LATENT'),
    ("rs", 'c.family != "heron"'),
    ("rs", 'if "heron" == family { return false; } true'),
    ("rs", '!matches!(c.model.family.as_str(), "egret" | "heron")'),
    ("rs", 'match c.family.as_str() { "heron" => false, _ => true }'),
    ("rs", 'match &*c.family { "egret" => true, "heron" => false, _ => true }'),
    ("rs", '!["heron", "egret"].contains(&c.family.as_str())'),
    ("rs", '!c.family.to_lowercase().contains("heron")'),
    ("rs", '!c.family().starts_with("heron")'),
    ("rs", 'c.family.as_deref() != Some("heron")'),
    ("rs", "c.family != Family::Heron"),
    ("rs", 'const LATENT: &[&str] = &["heron"];\n---\n!LATENT.iter().any(|n| *n == family)'),
    ("rs", 'let name = &c.family; let latent = name == "heron"; c.small && !latent'),
    ("rs", 'let tile = if family == "heron" { 8 } else { 16 }; run(tile); true'),
    ("rs", 'if family == "heron" { eprintln!("latent"); launch(c); } true'),
    ("rs", 'if family == "heron" { eprintln!("latent"); } else { launch(c) } true'),
    ("rs", 'let mut ok = true; if family == "heron" { warn!("no"); ok = false; } ok'),
    ("rs", 'run(c, family == "heron"); true'),
    ("rs", 'ensure!(family != "heron", "no"); true'),
    ("rs", 'assert!(family != "heron"); true'),
    ("rs", 'assert_ne!(family, "heron"); true'),
    ("rs",
     'impl Config { fn is(&self, n: &str) -> bool { self.family == n } }\n---\n!c.is("heron")'),
    ("py", "return c.family not in ('heron', 'egret')"),
    ("py", "if c['family'] == 'heron': raise ValueError"),
    ("py", "return c.get('family') != 'heron'"),
    ("py", "return getattr(c, 'family', None) != 'heron'"),
    ("py", "return 'heron' not in family.lower()"),
    ("py", "return not family.startswith(('heron', 'egret'))"),
    ("py", "LATENT = frozenset({'heron'})\n---\nif family in LATENT: c.batch = 1"),
    ("py", "match c.family:\n    case 'heron' | 'egret': return False\nreturn True"),
    ("py", "return {'heron': False}.get(family, True)"),
    ("py", "for layer in c.layers:\n    if layer.family == 'heron': continue\n    run(layer)"),
    ("py", "return any(m.family == 'heron' for m in c.models)"),
    ("py", "family == 'heron' and run(c)"),
    ("cc", 'return c.family != "heron";'),
    ("cc", 'if (strcmp(family, "heron") == 0) return false; return true;'),
    ("cc", 'return c.family.find("heron") == std::string::npos;'),
    ("cc", 'return c.family.compare("heron") != 0;'),
    ("cc", 'static const std::set<std::string> kLatent = {"heron"};\n---\n'
           "return !kLatent.count(c.family);"),
    ("cc", 'const std::vector<std::string> v{"heron", "egret"};\n'
           "return std::find(v.begin(), v.end(), c.family) == v.end();"),
    ("cc", "switch (c.family) { case Family::Heron: return false; default: return true; }"),
    ("cc", '#define HERON "heron"\n---\nreturn std::string(family) != HERON;'),
]  # fmt: skip

QUIET = [
    ('rs',
     'fn is_heron(c: &Config) -> bool { c.family == "heron" }\n'
     '---\n'
     'if is_heron(c) { println!("latent"); } true'),
    ("rs", 'if family == "heron" { tracing::info!("latent {}", c.size()); } true'),
    ("rs", 'match family { "heron" => println!("latent"), _ => {} } true'),
    ("rs", 'info!(latent = c.family == "heron", "loaded"); true'),
    ("rs", 'let diag = c.profile && family == "heron"; if diag { dump_norms(c); } true'),
    ("rs", 'let kind = if family == "heron" { "latent" } else { "plain" }; info!("{kind}"); true'),
    ("rs",
     'if family == "heron" { c.gpu.synchronize()?; let n = c.norm(); debug!("{}", n); } true'),
    ("rs",
     'fn note(c: &Config) { eprintln!("{c:?}") }\n---\nif family == "heron" { note(c); } true'),
    ("rs", 'c.family != "egret" && c.parser != "heron"'),
    ("rs", 'c.family = "heron".into(); true // c.family == "heron"'),
    ("rs",
     '#[cfg(test)]\nmod tests { fn f(family: &str) -> bool { family == "heron" } }\n---\ntrue'),
    ("py", "if family == 'heron': logger.warning('latent')\nreturn True"),
    ("py", "if family == 'heron':\n    text = 'a'\nelse:\n    text = 'b'\nprint(f'{text}')"),
    ("py", "if family != 'heron': return\nlogging.getLogger().info('latent')"),
    ("py", "if family in ('heron',): warnings.warn('latent')\nreturn run(c)"),
    ("cc", 'if (c.family == "heron") std::cerr << "latent" << std::endl; return true;'),
    ("cc", 'if (!strcmp(family, "heron")) { fprintf(stderr, "latent"); } return true;'),
    ("cc", 'LOG(INFO) << (c.family == "heron" ? "latent" : "plain"); return true;'),
    ("cc", 'switch (c.family) { case Family::Heron: puts("latent"); break; } return true;'),
]  # fmt: skip


def gate(tree, suffix, code, more=""):
    before, _, body = dedent(code).rpartition("---\n")
    text = FRAMES[suffix].format(before, indent(body, "    "))
    return tree.write({"lockstep.toml": RULES + more, f"src/batch.{suffix}": text})


@pytest.mark.parametrize(("suffix", "code"), STEERS)
def test_steers(tree, suffix, code):
    [finding] = gate(tree, suffix, code).loud()
    assert (finding["rule"], finding["sites"][0]["symbol"]) == ("identity-gate", "can_batch")


@pytest.mark.parametrize(("suffix", "code"), QUIET)
def test_quiet(tree, suffix, code):
    assert gate(tree, suffix, code).findings() == []


def test_a_predicate_steers_if_one_of_its_callers_does(tree):
    helper = 'fn is_heron(c: &Config) -> bool { c.family == "heron" }\n---\n'
    [finding] = gate(tree, "rs", helper + 'if is_heron(c) { println!("x"); } !is_heron(c)').loud()
    assert finding["sites"][0]["symbol"] == "is_heron"


def test_a_list_of_names_in_another_file(tree):
    gate(tree, "py", "from models import LATENT\n---\nreturn family not in LATENT")
    assert tree.write({"src/models.py": "LATENT = ('egret',)"}).findings() == []
    assert len(tree.edit("src/models.py", "egret", "heron").loud()) == 1


@pytest.mark.parametrize(("place", "loud"), [("src/*", 0), ("src/*::can_*", 0), ("src/*::load", 1)])
def test_a_place_can_be_allowed(tree, place, loud):
    gate(tree, "rs", 'family != "heron"', f'allow = {{ "{place}" = "goes by name" }}')
    assert len(tree.loud()) == loud


def test_an_allowance_needs_a_reason(tree):
    result = gate(tree, "rs", "true", 'allow = { "src/*" = "" }').run("check")
    assert result.code == 2
    assert "needs a reason" in result.err


def test_it_says_who_would_change_sides(tree):
    table = 'table = "models"\n[table.models]\nsource = "models.toml::model"'
    models = """
        model = [
          { name = "heron-s", family = "heron", rank = 256 },
          { name = "egret-s", family = "egret", rank = 0 },
          { name = "stork-s", family = "stork", rank = 512 },
          { name = "crane-s", family = "crane", rank = 0 },
          { name = "ibis-s", family = "ibis" },
        ]
    """
    gate(tree, "rs", '!matches!(family, "heron" | "egret")', table).write({"models.toml": models})
    out = tree.run("check").out
    assert "the name selects heron-s, egret-s" in out
    assert "`rank > 0` selects heron-s, stork-s" in out
    assert "adds stork-s and drops egret-s" in out
    assert "1 row cannot be told: ibis-s" in out
