"""Damages a label file: in its bytes, or in one place of its structure."""

import json
import re
from copy import deepcopy
from xml.etree import ElementTree

# None of these is a plausible coordinate, so a box that is made of one is a misreading.
JSON_JUNK = (
    *(None, True, "", "x", "\0", "\ud800", "9" * 2000, [], {}, [[]], [None], {"a": 1}, ["x", "y"]),
    *(float("nan"), float("inf"), 1e308, -1e300, 10**400),
)
TEXT_JUNK = (
    "",
    "x",
    "nan",
    "inf",
    "-",
    "1e999",
    "9" * 400,
    "#N/A",
    "1_0",
    "0x10",
    "1.2.3",
    "\N{SUPERSCRIPT TWO}",
)
_BYTES = (
    *(bytes([byte]) for byte in b'\0\xff\n"\\,.-<>&{}[]:09e '),
    b"\\ud800",
    b"&#0;",
    b"\xef\xbb\xbf",
    b"9" * 5000,
)


def in_bytes(content, random):
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(content) + 1)
        end = start + random.choice((0, 1, 1, 8, 60, len(content)))
        other = random.randrange(len(content) + 1)
        piece = random.choice((b"", random.choice(_BYTES), content[other : other + 40], random.randbytes(2)))
        content = content[:start] + piece + content[end:]
    return content


def in_structure(text, suffix, random):
    """Gives the file with one value made junk or one field taken away, and the field and its junk."""
    if suffix == ".jsonl":
        lines = text.splitlines()
        at = random.randrange(len(lines))
        lines[at], change = _in_json(lines[at], random)
        return "\n".join(lines), change
    return {".json": _in_json, ".geojson": _in_json, ".xml": _in_xml}.get(suffix, _in_words)(text, random)


def _in_json(text, random):
    def places(node, field):
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            own = key if isinstance(key, str) else field
            yield node, key, own
            yield from places(node[key], own)

    document = json.loads(text)
    parent, key, field = random.choice([*places(document, None)])
    if isinstance(parent, dict) and random.random() < 0.15:
        del parent[key]
        return json.dumps(document), (field, "missing")
    parent[key] = junk = deepcopy(random.choice(JSON_JUNK))
    return json.dumps(document), (field, ascii(junk)[:20])


def _in_xml(text, random):
    root = ElementTree.fromstring(text)
    parent, node = random.choice([(parent, node) for parent in root.iter() for node in parent])
    name, junk = random.choice([None, *node.attrib]), random.choice([None, *TEXT_JUNK])
    if name and junk is None:
        del node.attrib[name]
    elif name:
        node.set(name, junk)
    elif junk is None and parent is not root:
        parent.remove(node)
    else:
        node.text = junk
    return ElementTree.tostring(root, "unicode"), (name or node.tag, "missing" if junk is None else junk[:20])


def _in_words(text, random):
    word, junk = random.choice([*re.finditer(r"[^\s,]+|\Z", text)]), random.choice(TEXT_JUNK)
    return text[: word.start()] + junk + text[word.end() :], (word[0], junk[:20] or "missing")
