"""XML, read safely, an element at a time and with line numbers; and written."""

from collections.abc import Collection, Iterator
from typing import cast
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from rea.errors import Invalid, TooLarge
from rea.formats.source import SourceFile, number

_MOST_HELD = 1_000_000  # Elements in memory.


class Node(Element):
    line = 0

    def words(self, path: str) -> str:
        return (self.findtext(path) or "").strip()

    def children(self, path: str) -> list[Node]:
        return cast(list[Node], self.findall(path))

    def numbers(self, *names: str) -> list[float]:
        """Its attributes or its children of these names."""
        return [number(self.get(name) or self.words(name), name) for name in names]


def nodes(file: SourceFile, tags: Collection[str] = ()) -> Iterator[Node]:
    """The root's children with these tags, each forgotten once it is given; and last, the root."""
    builder = _Builder(tags)
    try:
        with file.path.open("rb") as stream:
            while chunk := stream.read(2**16):
                builder.parser.feed(chunk if stream.tell() > len(chunk) else chunk.lstrip())
                yield from builder.take()
        root = builder.parser.close()
    except DefusedXmlException as error:
        raise Invalid("It declares XML entities, which are refused.") from error
    except (ParseError, ValueError, LookupError) as error:
        raise Invalid(f"It is not valid XML: {error}.") from error
    yield from builder.take()
    yield cast(Node, root)


class _Builder:
    def __init__(self, tags: Collection[str]) -> None:
        self._tags = tags
        self._tree = TreeBuilder(element_factory=Node)
        self._open: list[Element] = []
        self._finished: list[Node] = []
        self._held = 0
        self.data, self.close = self._tree.data, self._tree.close
        self.parser = XMLParser(target=self)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._held += 1
        if self._held > _MOST_HELD:
            raise TooLarge(f"One of its entries is over the limit of {_MOST_HELD:,} XML elements.")
        node = cast(Node, self._tree.start(_plain(tag), attributes))
        node.line = self.parser.parser.CurrentLineNumber
        self._open.append(node)

    def end(self, tag: str) -> None:
        node = cast(Node, self._tree.end(_plain(tag)))
        self._open.pop()
        if len(self._open) == 1 and node.tag in self._tags:
            del self._open[0][-1]
            self._finished.append(node)
            self._held = 0

    def take(self) -> list[Node]:
        finished, self._finished = self._finished, []
        return finished


def _plain(tag: str) -> str:
    return tag.rpartition("}")[2].lower()


def element(tag: str, /, *children: Element, text: object = None, **attributes: object) -> Element:
    node = Element(tag, {name: str(value) for name, value in attributes.items()})
    node.text = None if text is None else str(text)
    node.extend(children)
    return node


def leaves(**texts: object) -> list[Element]:
    return [element(tag, text=text) for tag, text in texts.items()]


def encoded(node: Element) -> bytes:
    """In ASCII with character references, which every parser reads alike."""
    indent(node)
    return tostring(node) + b"\n"
