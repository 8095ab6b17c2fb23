"""Reads the README and the pages under docs/."""

import re
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]

_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    language: str
    text: str


def blocks(page):
    return [Block(language, dedent(text)) for language, text in _BLOCK.findall((ROOT / page).read_text())]


def prose(page):
    return _BLOCK.sub("", (ROOT / page).read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(block):
    """Of a shell block, without comments."""
    lines = (re.sub(r"(^|\s)#.*", "", line).strip() for line in block.text.replace("\\\n", " ").splitlines())
    return [line for line in lines if line]


def quoted(page):
    """What the prose sets as code."""
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]
