"""Prints LICENSE-THIRD-PARTY. After a change to the dependencies, run:

python scripts/licenses.py > LICENSE-THIRD-PARTY

cargo-bundle-licenses finds the crates and their licences. This lists each distinct text once.
"""

import json
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEADING = """\
The rungs command and its Python package are built from some of the crates below, depending on the
platform. Where a crate offers several licences and MIT is one of them, rungs takes MIT. A few
crates ship no text of their licence, and the standard text applies to them.
"""


def cargo(*arguments, folder=ROOT):
    result = subprocess.run(["cargo", *arguments], cwd=folder, capture_output=True, check=False)
    if result.returncode != 0:
        sys.exit(result.stderr.decode())
    return json.loads(result.stdout)


def texts_of(crate, folder):
    """The tool overlooks NOTICE files, and licences that have odd names or are in a subfolder."""
    found = [entry["text"] for entry in crate["licenses"] if entry["text"] != "NOT FOUND"]
    patterns = ["NOTICE*"]
    if len(found) < len(crate["licenses"]):
        patterns += ["LICENSE*", "*/LICENSE*"]
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return found + [path.read_text(encoding="utf-8") for path in paths]


def main():
    packages = cargo("metadata", "--locked", "--format-version=1")["packages"]
    folders = {(p["name"], p["version"]): Path(p["manifest_path"]).parent for p in packages}
    ours = {package["name"] for package in packages if package["source"] is None}
    crates = {
        (crate["package_name"], crate["package_version"]): crate
        for member in (ROOT, ROOT / "python")
        for crate in cargo("bundle-licenses", "--format=json", "--prefer=MIT", folder=member)[
            "third_party_libraries"
        ]
        if crate["package_name"] not in ours
    }
    # Texts that differ only in their spacing count as one.
    sections = {}
    for key, crate in sorted(crates.items()):
        for text in texts_of(crate, folders[key]):
            _, names = sections.setdefault(" ".join(text.split()), (text, set()))
            names.add(crate["package_name"])

    print(HEADING)
    print(*sorted({f"{name}: {crate['license']}" for (name, _), crate in crates.items()}), sep="\n")
    for text, names in sections.values():
        title = textwrap.fill(", ".join(sorted(names)), 80, break_on_hyphens=False)
        lines = [line.rstrip() for line in text.strip("\r\n").splitlines()]
        print("", "-" * 80, title, "-" * 80, "", *lines, sep="\n")


if __name__ == "__main__":
    main()
