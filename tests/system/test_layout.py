"""The source imports one way, and the core needs none of the server's crates."""

import graphlib
import re

from harness import ROOT
from harness.process import run

SOURCE = ROOT / "src"
LAYERS = re.findall(r"^(?:pub )?mod (\w+);", (SOURCE / "lib.rs").read_text(), re.MULTILINE)
FILES = {
    tuple(part for part in path.relative_to(SOURCE).with_suffix("").parts if part != "mod"): path
    for path in SOURCE.rglob("*.rs")
    if path.name != "main.rs"
}
FILES[()] = FILES.pop(("lib",))


def code(module):
    """A file without its comments and its tests."""
    text = FILES[module].read_text().split("#[cfg(test)]")[0]
    return re.sub(r"^\s*//.*$", "", text, flags=re.MULTILINE)


def expand(tree):
    """The paths in a tree such as `a::{b, c::{d, e}}`."""
    tree = re.sub(r"\s+as\s+\w+|\s", "", tree)
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        paths = ",".join(group[1] + item for item in group[2].split(",") if item)
        tree = tree[: group.start()] + paths + tree[group.end() :]
    return [tuple(path.removesuffix("::self").split("::")) for path in tree.split(",") if path]


def exports(module):
    trees = re.findall(r"^pub(?:\(\w+\))? use ([^;]*);", code(module), re.MULTILINE)
    return [path for tree in trees for path in expand(tree)]


def defining_file(module, path):
    """Follows a path from a module, through re-exports. Gives None for another crate's."""
    if path[0] == "crate":
        module, path = (), path[1:]
    elif path[0] != "super" and (*module, path[0]) not in FILES:
        return None
    while path and (path[0] == "super" or (*module, path[0]) in FILES):
        module, path = module[:-1] if path[0] == "super" else (*module, path[0]), path[1:]
    for export in exports(module) if path else []:
        if export[-1] == path[0]:
            return defining_file(module, export)
    return module


def imports(module):
    text = re.sub(r"^pub(?:\(\w+\))? use [^;]*;", "", code(module), flags=re.MULTILINE)
    trees = re.findall(r"^\s*use ([^;]*);", text, re.MULTILINE)
    trees += re.findall(r"\b(?:crate|super)(?:::\w+)+(?!\w|::)", text)
    found = {defining_file(module, path) for tree in trees for path in expand(tree)}
    return found - {None, module}


def test_imports_are_followed_to_the_files_that_define_them():
    assert {("graph", "view"), ("work", "meter")} <= imports(("solver", "query"))


def test_no_files_import_each_other_in_a_circle():
    graphlib.TopologicalSorter({module: imports(module) for module in FILES}).prepare()


def test_each_folder_imports_only_from_those_above_it():
    upward = [
        (module, other)
        for module in FILES
        for other in imports(module)
        if module and other and LAYERS.index(other[0]) > LAYERS.index(module[0])
    ]
    assert upward == []


def test_the_core_needs_none_of_the_servers_crates():
    flags = ["--no-default-features", "--edges", "normal,build", "--prefix", "none"]
    crates = {line.split()[0] for line in run("cargo", "tree", *flags, cwd=ROOT).splitlines()}
    assert "sha2" in crates
    heavy = ("tokio", "tonic", "prost", "clap", "object_store", "aws-lc")
    assert [crate for crate in crates if crate.startswith(heavy)] == []
