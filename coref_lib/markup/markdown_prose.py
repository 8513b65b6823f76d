"""The prose of Markdown, as CommonMark and the usual extensions have it."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from pyromark import Options, events_with_range

from coref_lib.markup.html_prose import HtmlReader
from coref_lib.markup.prose import FIXED, IN_MARKDOWN, MARKDOWN, Prose, ProseWriter

_EXTENSIONS = (
    Options.ENABLE_FOOTNOTES
    | Options.ENABLE_GFM
    | Options.ENABLE_HEADING_ATTRIBUTES
    | Options.ENABLE_MATH
    | Options.ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TABLES
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_WIKILINKS
    | Options.ENABLE_YAML_STYLE_METADATA_BLOCKS
)
_INLINE = "Emphasis", "Strong", "Strikethrough", "Link", "Image"
_ADDRESSABLE = "Link", "Heading"  # whose text can also be an address, and must then stay
_UNREAD = "CodeBlock", "MetadataBlock", "Image"


def _tagged(value: Any) -> tuple[str, Any]:
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def _events(given: str) -> Iterator[tuple[str, Any, int, int]]:
    """Each with its content and its place, which the library counts in bytes."""
    data = np.frombuffer(given.encode(), np.uint8)
    character_at = np.append(0, np.cumsum(data & 0xC0 != 0x80, dtype=np.int32)).item
    with_line_feeds = re.sub(r"\r(?!\n)", "\n", given)  # the library knows no bare return
    for event, place in events_with_range(with_line_feeds, options=_EXTENSIONS):
        yield *_tagged(event), character_at(place["start"]), character_at(place["end"])


class _MarkdownReader:
    def __init__(self, writer: ProseWriter) -> None:
        self._writer, self._html = writer, HtmlReader(writer)
        self._unread = 0  # how many open elements hide their text
        self._kinds = [IN_MARKDOWN]
        self._html_lines: list[str] = []
        self._html_end = 0

    def take(self, event: str, content: Any, start: int, end: int) -> None:
        if event == "Start":
            self._open(*_tagged(content), start)
        elif event == "End":
            self._close(_tagged(content)[0], start)
        elif event == "Html":  # with spaces for any > of a quotation before it
            self._html_lines.append(" " * (start - self._html_end) + self._writer.given[start:end])
            self._html_end = end
        elif event == "InlineHtml":
            self._html.read(self._writer.given[start:end], start)
        elif not (self._unread or self._html.is_hiding):
            self._read(event, content, start, end)

    def _open(self, element: str, about: Any, start: int) -> None:
        self._writer.opens(start)
        self._unread += element in _UNREAD
        self._writer.open_quotations += element == "BlockQuote"
        if element not in _INLINE:
            self._writer.begins_block(element == "Heading")
        is_a_label = element == "Link" and about["link_type"] not in ("Inline", "Reference")
        if element in _ADDRESSABLE:
            self._kinds.append(FIXED if is_a_label or element == "Heading" else self._kinds[-1])
        self._html_lines, self._html_end = [], start

    def _close(self, element: str, start: int) -> None:
        if element == "HtmlBlock":
            self._html.read("".join(self._html_lines), start)
        self._writer.closes()
        self._unread -= element in _UNREAD
        self._writer.open_quotations -= element == "BlockQuote"
        if element not in _INLINE:
            self._writer.begins_block()
        if element in _ADDRESSABLE:
            self._kinds.pop()

    def _read(self, event: str, content: Any, start: int, end: int) -> None:
        if event in ("Text", "SoftBreak"):
            self._writer.reads(content or " ", start, end, self._kinds[-1])
        elif event in ("Code", "InlineMath", "DisplayMath"):
            self._writer.reads_code(start, end)
        elif event == "HardBreak":
            self._writer.breaks_line()


def prose_of_markdown(given: str) -> Prose:
    writer = ProseWriter(given, MARKDOWN)
    reader = _MarkdownReader(writer)
    for event in _events(given):
        reader.take(*event)
    return writer.finish()
