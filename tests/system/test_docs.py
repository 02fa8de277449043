"""The pages keep up with the files that they describe."""

import os
import re

from harness import BINARY, ROOT
from harness.process import run

PAGES = [ROOT / "README.md", ROOT / "python/README.md", *ROOT.glob("docs/**/*.md")]


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^):]+)\)", prose(page))]
    assert len(links) > len(PAGES)
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    pages = [page.relative_to(ROOT) for page in ROOT.glob("docs/**/*.md")]
    assert [page for page in pages if f"]({page})" not in readme] == []


def test_every_reason_of_an_error_has_a_row():
    faults = "".join(
        (ROOT / "src" / file).read_text() for file in ["service/errors.rs", "registry/error.rs"]
    )
    reasons = set(re.findall(r'"([A-Z_]{4,})"', faults))
    assert "STORE_FULL" in reasons
    assert reasons - set(re.findall(r"`([A-Z_]+)`", prose(ROOT / "docs/service/grpc.md"))) == set()


def test_the_commands_examples_print_what_they_show():
    page = (ROOT / "docs/pipelines/cli.md").read_text()
    examples = re.findall(r"^\$ (.*)\n((?:[^$`].*\n)+)", page, re.MULTILINE)
    path = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    assert len(examples) > 5
    assert [(line, run("sh", "-c", line, env=path)) for line, _ in examples] == examples
