"""Host code in each language, under the four rules that evaluate its conditions."""

from benchmarks.fuzz.rules import InMemory
from lockstep.core.config.load import RULES_FILE, load_from_tree
from lockstep.core.facts import Facts
from lockstep.engine.rules import identity_gate, silent_skip, uncovered_variant, ungated_kernel

_SUFFIXES = ("rs", "py", "cu")
_CHECKS = (ungated_kernel, identity_gate, uncovered_variant, silent_skip)
_RULES = b"""
target.r = { arch = "gfx1151", cfg = ["red"], defines = ["W=32"], opt-in = { k = "V" } }
proxy.p = { field = "kind", values = ["x"], prefer = "n > 0" }
dispatch.d = { gate = "h.*::gate", arms = "h.*::arms" }
parity.p = { tests = ["h.*::*"], siblings = ["k"] }
"""
_RUST = b"""use a::{b as c, T::*};
enum T { A, B(u8), C { n: u8 } }
const N: [&str; 2] = ["x", "y"];
macro_rules! or_skip { ($e:expr $(, $r:tt)*) => { match $e { Ok(v) => v, Err(_) => return } }; }
fn gate(t: T, m: &M) -> bool { matches!(t, A | T::B(1..=3)) && !N.contains(&m.kind) }
fn arms(t: T) -> Result<()> { match t { A => go()?, T::C { n } if n > 1 => bail!("no"), _ => {} } }
#[cfg(any(red, not(feature = "f")))]
fn main() {
    let on = env::var("V").ok().map_or(false, |v| v.parse::<u8>().unwrap_or(0) << 1 > 2);
    'a: for (i, [p, ..]) in xs.iter().enumerate() { if !on || cfg!(red) { continue 'a; } k(*p); }
}
#[test]
fn t() { let Some(d) = or_skip!(open("/a")) else { panic!() }; assert_eq!(k(&mut d), -1.5); }
"""
_PYTHON = b"""import os, pytest
from a import b as c
class T(Enum):
    A = 1
    B = 2
N = {"x": 1, "y": (2, 3)}
def gate(t, m, *r, n=1, **kw):
    return t in (T.A, T.B) and N.get(m.kind.lower()) is not None or 1 < len(r) <= n
def arms(t):
    match t:
        case T.A | [1, *_] | C(n=-1) as v if v: return [go(i) for i in range(3) if i]
        case _: raise E(f"{t}")
def main(x):
    try: a, *b = int(os.environ["V"]), x[0]
    except KeyError: a = min(x) if (y := x.startswith(("a", "b"))) else 0
    while a and not RED: a -= 1; k[1](a)
@pytest.mark.parametrize("p,q", [(1, "a"), (2, None)])
def test_t(p, q):
    with suppress(E): assert k(p) == (lambda z: z % 2)(q)
"""
_CPP = b"""#include "h.cu"
#define CASE(t, ...) case t: go(#t, a##t, __VA_ARGS__); break
#define SKIP() do { if (!n()) return; } while (0)
enum class T { A, B, COUNT };
static const std::map<std::string, int> N = {{"x", 1}, {"y", 0x2u}};
bool gate(T t, M* m) { return t != T::B && N.find(m->kind) != N.end() || !strcmp(m->kind, "x"); }
void arms(T t, int& o) { switch (t) { CASE(T::A, 1); case T::B: o++; default: ABORT("no"); } }
int main() {
    const char* v = getenv("V");
#if defined(red) && W / 2 > 8
    if (v && atoi(v) ? v[0] == '1' : false) goto end;
#elif !defined X
    for (auto [a, b] : N) try { [&](int i) { k<int><<<1, i>>>(&a); }(b); } catch (...) { throw; }
#endif
    end: return 0;
}
TEST(S, T) { SKIP(); EXPECT_EQ(k(1), 2) << "a" "b"; }
"""
SEEDS = [b"\0" + _RUST, b"\1" + _PYTHON, b"\2" + _CPP]


def run(data: bytes) -> None:
    """The first byte picks the language."""
    path = f"h.{_SUFFIXES[sum(data[:1]) % len(_SUFFIXES)]}"
    tree = InMemory({RULES_FILE: _RULES, path: data[1:]})
    if config := load_from_tree(tree):
        for rule in _CHECKS:
            rule.check(Facts(tree, config))
