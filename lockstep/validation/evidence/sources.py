"""Which file of the tree an import or an include means. No search path is known, so it guesses."""

import posixpath

from lockstep.core.facts import Facts
from lockstep.validation.evidence.parts import Import

_USUAL_ROOTS = ("src", "python")
_RUST_FOLDER_FILES = ("mod.rs", "lib.rs", "main.rs")


def module_file(facts: Facts, importer: str, module: str) -> str | None:
    dotted = module.lstrip(".")
    folders = _folders_above(importer)
    if level := len(module) - len(dotted):
        roots = folders[level - 1 : level]
    else:
        # A script's own folder is on the path; a package's folders are not.
        outer = [f for f in folders if not facts.exists(posixpath.join(f, "__init__.py"))]
        roots = list(dict.fromkeys([*outer, "", *_USUAL_ROOTS, folders[0]]))
    for root in roots:
        stem = posixpath.join(root, *dotted.split("."))
        for path in (posixpath.join(stem, "__init__.py"), *([f"{stem}.py"] if dotted else [])):
            if facts.exists(path):
                return path
    return None


def included_files(facts: Facts, includer: str, include: Import) -> list[str]:
    """The file beside the includer, else the nearest ones whose paths end that way."""
    written, in_angles = posixpath.normpath(include.module), bool(include.name)
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), written))
    if not in_angles and facts.exists(beside):
        return [beside]
    suffix = posixpath.splitext(written)[1]
    if not suffix[1:].isalnum():
        return []
    ending = "/" + "/".join(part for part in written.split("/") if part != "..")
    found = [path for path in facts.glob(f"**/*{suffix}") if f"/{path}".endswith(ending)]
    nearness = {p: len(posixpath.commonpath([p, includer])) for p in found if facts.exists(p)}
    return [path for path, near in nearness.items() if near == max(nearness.values())]


def rust_module(facts: Facts, user: str, path: str) -> tuple[str | None, list[str]]:
    """The file of this crate that a path leads to, and the rest of the path."""
    names, file = path.split("::"), None
    folder = user.removesuffix(".rs")
    if posixpath.basename(user) in _RUST_FOLDER_FILES:
        folder = posixpath.dirname(user)
    while names:
        if names[0] == "crate":
            roots = (f for f in _folders_above(user) if _rust_file(facts, f, ("lib.rs", "main.rs")))
            folder = next(roots, posixpath.dirname(user))
        elif names[0] == "super":
            folder = posixpath.dirname(folder)
        elif _rust_file(facts, inner := posixpath.join(folder, names[0])):
            folder = inner
        elif names[0] != "self":
            break
        file, names = _rust_file(facts, folder), names[1:]
    return file, names


def _rust_file(
    facts: Facts, folder: str, inside: tuple[str, ...] = _RUST_FOLDER_FILES
) -> str | None:
    beside = [f"{folder}.rs"] if "mod.rs" in inside else []
    return next(filter(facts.exists, [*beside, *(posixpath.join(folder, n) for n in inside)]), None)


def _folders_above(path: str) -> list[str]:
    """Innermost first, ending with the root."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]
