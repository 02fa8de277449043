"""The commands in the project's Markdown pages."""

import re


def shell_blocks(markdown):
    return re.findall(r"^```sh\n(.*?)^```$", markdown, re.MULTILINE | re.DOTALL)


def section(markdown, heading):
    return markdown.split(f"\n## {heading}\n")[1].split("\n## ")[0]
