"""Which file of the tree an import or an include means."""

import posixpath
from collections.abc import Iterable, Sequence

from lockstep.core.facts import Facts
from lockstep.source.directives import Header

USUAL_ROOTS = ("src", "python", "lib")
_RUST_FOLDER_FILES = ("mod.rs", "lib.rs", "main.rs")


def import_roots(facts: Facts, importer: str, usual: Sequence[str] = USUAL_ROOTS) -> list[str]:
    """What could be on Python's path: the folders above that are no package, then the usual."""
    above = folders_above(importer)[:-1]
    return [*(f for f in above if not facts.exists(f"{f}/__init__.py")), "", *usual]


def python_file(facts: Facts, stem: str) -> str | None:
    return next(filter(facts.exists, (posixpath.join(stem, "__init__.py"), f"{stem}.py")), None)


def module_file(facts: Facts, importer: str, module: str, usual: Sequence[str]) -> str | None:
    """`module` is as written, with its leading dots."""
    dotted, folders = module.lstrip("."), folders_above(importer)
    if level := len(module) - len(dotted):
        roots = folders[level - 1 : level]
    else:  # A file that is run as a script has its own folder on the path, even in a package.
        roots = [*import_roots(facts, importer, usual), folders[0]]
    stems = (posixpath.join(root, *dotted.split(".")) for root in roots)
    return next(filter(None, (python_file(facts, stem) for stem in stems)), None)


def beside(includer: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(includer), name))


def find_header(facts: Facts, includer: str, header: Header, folders: Sequence[str]) -> str | None:
    """As a compiler does with those `-I` folders. The path may be a broken link.

    A quoted name is looked for beside a link, not beside the link's destination.
    """
    own = [posixpath.dirname(includer)] if header.is_quoted else []
    for folder in (*own, *folders):
        written = posixpath.join(folder, header.name)
        route, tidy = facts.route(written), posixpath.normpath(written)
        if not route.problem or is_link(facts, tidy):
            # After a linked folder, `..` is not the folder before it.
            return tidy if facts.route(tidy).real == route.real else route.real
    return None


def guess_headers(facts: Facts, includer: str, header: Header) -> list[str]:
    """With no `-I` known: the file beside the includer, else the nearest that end that way."""
    written = posixpath.normpath(header.name)
    if header.is_quoted and facts.exists(beside(includer, written)):
        return [beside(includer, written)]
    suffix = posixpath.splitext(written)[1]
    if not suffix[1:].isalnum():
        return []
    ending = "/" + "/".join(part for part in written.split("/") if part != "..")
    found = (path for path in facts.glob(f"**/*{suffix}") if f"/{path}".endswith(ending))
    return nearest(filter(facts.exists, found), includer)


def nearest(paths: Iterable[str], to: str) -> list[str]:
    nearness = {path: len(posixpath.commonpath([path, to])) for path in paths}
    best = max(nearness.values(), default=0)
    return [path for path, near in nearness.items() if near == best]


def is_link(facts: Facts, path: str) -> bool:
    """Whether the path's last part is a symlink, as opposed to a folder on the way."""
    return len(facts.route(path).links) > len(facts.route(posixpath.dirname(path)).links)


def rust_module(facts: Facts, user: str, path: str) -> tuple[str | None, list[str]]:
    """The file of this crate that a path leads to, and the rest of the path."""
    names, file = path.split("::"), None
    folder = user.removesuffix(".rs")
    if posixpath.basename(user) in _RUST_FOLDER_FILES:
        folder = posixpath.dirname(user)
    while names:
        if names[0] == "crate":
            roots = (f for f in folders_above(user) if _is_crate(facts, f))
            folder = next(roots, posixpath.dirname(user))
        elif names[0] == "super":
            folder = posixpath.dirname(folder)
        elif rust_files(facts, inner := posixpath.join(folder, names[0])):
            folder = inner
        elif names[0] != "self":
            break
        file, names = next(iter(rust_files(facts, folder)), None), names[1:]
    return file, names


def rust_files(facts: Facts, folder: str) -> list[str]:
    """Those that can declare the modules in a folder."""
    inside = (posixpath.join(folder, name) for name in _RUST_FOLDER_FILES)
    return list(filter(facts.exists, (f"{folder}.rs", *inside)))


def _is_crate(facts: Facts, folder: str) -> bool:
    return any(facts.exists(posixpath.join(folder, name)) for name in ("lib.rs", "main.rs"))


def folders_above(path: str) -> list[str]:
    """Innermost first, ending with the root."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]
