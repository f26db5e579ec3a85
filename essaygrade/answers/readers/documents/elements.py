"""HTML as a tree, in time that grows with its length however it is nested.

libxml2 searches all open elements for each stray end tag, and drops a tag that never ends.
"""

from collections import Counter
from dataclasses import dataclass, field
from html import unescape
from html.parser import HTMLParser

_DEEPEST = 100
_LONGEST_UNCLOSED = 1000
_EMPTY_NAMES = "area base br col embed hr img input link meta param source track wbr"
EMPTY = frozenset(_EMPTY_NAMES.split())
_BLOCK_NAMES = """address article aside blockquote caption center dd details div dl dt fieldset
    figcaption figure footer h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section
    summary table td th tr ul"""
BLOCKS = frozenset(_BLOCK_NAMES.split())
# The open elements that a start tag ends, and those beyond which it does not look.
_IMPLIED_ENDS = dict.fromkeys(BLOCKS, ({"p"}, BLOCKS)) | {
    "li": ({"li"}, frozenset({"ol", "ul", "table"})),
    "td": ({"td", "th"}, frozenset({"table"})),
    "th": ({"td", "th"}, frozenset({"table"})),
    "tr": ({"tr"}, frozenset({"table"})),
    "dd": ({"dd", "dt"}, frozenset({"dl"})),
    "dt": ({"dd", "dt"}, frozenset({"dl"})),
    "a": ({"a"}, frozenset()),
    "option": ({"option"}, frozenset({"select"})),
}
TOO_DEEP = "too deep"
"""The tag of what stands in for an element whose effect on its content is lost."""


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")

    @property
    def classes(self) -> set[str]:
        return set(self.get("class").split())

    def text(self) -> str:
        return "".join(one if isinstance(one, str) else one.text() for one in self.children)

    def find_all(self, tag: str) -> list["Element"]:
        """The outermost elements with that tag."""
        inside = (one for one in self.children if isinstance(one, Element))
        return [it for one in inside for it in ([one] if one.tag == tag else one.find_all(tag))]


def parse(html: str) -> Element:
    builder = _Builder()
    builder.feed(html)
    # What is left is text, even if it starts like a tag, as in "a <b".
    builder.handle_data(unescape(builder.rawdata))
    return builder.open[0]


def with_stray_tags_as_text(html: str) -> str:
    """The HTML, with a tag or comment that never ends turned into text.

    A parser would otherwise search to the end from every later opening bracket.
    """
    parser = _Parser()
    parser.feed(html)
    rest = parser.rawdata
    if len(rest) <= _LONGEST_UNCLOSED:
        return html
    return html.removesuffix(rest) + rest.replace("<", "&lt;")


class _Parser(HTMLParser):
    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """A comment, as in a browser. The inherited method raises on most of them."""
        end = self.rawdata.find(">", i)
        return end + 1 if end >= 0 else -1


class _Builder(_Parser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("")]
        self._beyond: Counter[str] = Counter()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _IMPLIED_ENDS:
            ended, bounds = _IMPLIED_ENDS[tag]
            found = next(
                (x for x in reversed(self.open) if x.tag in ended or x.tag in bounds), None
            )
            if found and found.tag in ended:
                self.handle_endtag(found.tag)
        element = Element(_local(tag), {name: value or "" for name, value in attrs})
        self.open[-1].children.append(element)
        if tag in EMPTY:
            return
        if len(self.open) <= _DEEPEST:
            self.open.append(element)
            return
        self._beyond[tag] += 1
        if attrs or tag not in ("div", "p", "span", "b", "i"):
            element.tag = TOO_DEEP

    def handle_endtag(self, tag: str) -> None:
        if self._beyond[tag]:
            self._beyond[tag] -= 1
            return
        name = _local(tag)
        for depth in range(len(self.open) - 1, 0, -1):
            if self.open[depth].tag == name:
                del self.open[depth:]
                return
        if tag == "p":
            self.open[-1].children.append(Element(tag))

    def handle_data(self, data: str) -> None:
        if data:
            self.open[-1].children.append(data)


def _local(tag: str) -> str:
    """MathML's name without its prefix."""
    prefix, _colon, name = tag.rpartition(":")
    return name if prefix in ("m", "mml", "math") else tag
