"""The prose of HTML: a whole page, or the tags in Markdown."""

import html
import re
from html.parser import HTMLParser

from coref_lib.markup.prose import FIXED, HTML, IN_HTML, Prose, ProseWriter

_CODE = frozenset("code kbd samp tt var".split())
_UNREAD = frozenset(  # `sup` holds footnote marks
    "iframe math noscript pre rt script select style sup svg template textarea xmp".split()
)
_INLINE = _CODE | frozenset(
    """a abbr acronym b bdi bdo big cite data del dfn em font i img ins mark math nobr q rt ruby s
    small span strike strong sub sup svg time u wbr""".split()
)
_HEADINGS = frozenset("title h1 h2 h3 h4 h5 h6".split())
_ENTITY_OR_NOT = re.compile(r"&#?\w+;?|[^&]+|&")


class HtmlReader(HTMLParser):
    def __init__(self, writer: ProseWriter) -> None:
        super().__init__()
        self._writer = writer
        self._unread: list[str] = []  # the tag that hides the text, once for each that is open
        self._unread_from = 0

    @property
    def is_hiding(self) -> bool:
        return bool(self._unread)

    def read(self, part: str, start: int) -> None:
        """Elements stay open from one part of a file to the next."""
        self._part, self._start = part, start
        self._lines = [0, *(match.end() for match in re.finditer("\n", part))]
        self.reset()
        self.feed(part)
        self.close()

    def _place(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """As browsers read `<![`, on which some versions of Python would raise."""
        return self.parse_bogus_comment(i)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        at = self._start + self._place()
        if self._unread:
            self._unread += [tag] * (tag == self._unread[0])
            return
        self._writer.opens(at)
        self._writer.open_quotations += tag in ("blockquote", "q")
        if tag == "br":
            self._writer.breaks_line()
        elif tag not in _INLINE:
            self._writer.begins_block(tag in _HEADINGS)
        if tag in _CODE or tag in _UNREAD:
            self._unread, self._unread_from = [tag], at

    def handle_endtag(self, tag: str) -> None:
        if self._unread[-1:] == [tag]:
            self._unread.pop()
            if tag in _CODE and not self._unread:
                end = self._start + self._part.find(">", self._place()) + 1
                self._writer.reads_code(self._unread_from, end)
        if not self._unread:
            self._writer.closes()
            self._writer.open_quotations -= tag in ("blockquote", "q")
            if tag not in _INLINE and tag != "br":
                self._writer.begins_block()

    def handle_data(self, data: str) -> None:
        if self._unread:
            return
        start = self._place()
        end = start + 1 if data == "<" else self._part.find("<", start + 1)
        kind = FIXED if self._part[start] == "<" else IN_HTML  # a tag that was cut short
        for run in _ENTITY_OR_NOT.finditer(self._part, start, end if end > 0 else len(self._part)):
            place = self._start + run.start(), self._start + run.end()
            self._writer.reads(html.unescape(run[0]), *place, kind)


def prose_of_html(given: str) -> Prose:
    writer = ProseWriter(given, HTML)
    HtmlReader(writer).read(given, 0)
    return writer.finish()
