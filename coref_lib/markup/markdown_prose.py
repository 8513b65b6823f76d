"""The prose of Markdown, as CommonMark and the usual extensions have it."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from pyromark import Options, events_with_range

from coref_lib.markup.elements import (
    CLOSES,
    CODE_BLOCK,
    IMAGE,
    LINES,
    OPENS,
    TEXT,
    Token,
    prose_of_tokens,
)
from coref_lib.markup.html_prose import html_tokens
from coref_lib.markup.masking import masked
from coref_lib.markup.prose import FIXED, IN_MARKDOWN, MARKDOWN, Prose

# Its mathematics, metadata and attributes of headings would take prose too; masking.py finds those.
_EXTENSIONS = (
    Options.ENABLE_FOOTNOTES
    | Options.ENABLE_GFM
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TABLES
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_WIKILINKS
)
_ELEMENTS = {
    **dict.fromkeys(["Emphasis", "Strong", "Strikethrough", "Link"], "span"),
    **dict.fromkeys(["TableHead", "TableRow"], "tr"),
    **{"BlockQuote": "blockquote", "Image": IMAGE, "Item": "li", "Table": "table"},
}
# Each of these would make HTML of the rest of the file.
_NEVER_CLOSED = re.compile(
    r"(?is)<(?:(script|pre|style|textarea)\b(?!(?:(?!<\1\b).)*?</\1>)"
    r"|!--(?!(?:(?!<!--).)*?-->)|\?(?!(?:(?!<\?).)*?\?>))"
)
_FENCE = re.compile(r"^[ \t>]*+(`{3,}+|~{3,}+)[ \t]*+(.?)", re.MULTILINE)


def _tagged(value: Any) -> tuple[str, Any]:
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def _events(text: str) -> Iterator[tuple[str, Any, int, int]]:
    """Each with its content and its place, which the library counts in bytes."""
    data = np.frombuffer(text.encode(), np.uint8)
    character_at = np.append(0, np.cumsum(data & 0xC0 != 0x80, dtype=np.int32)).item
    with_line_feeds = re.sub(r"\r(?!\n)", "\n", text)  # the library knows no bare return
    parsed = _NEVER_CLOSED.sub(lambda tag: f"<x{tag[0][2:]}", with_line_feeds)
    for event, place in events_with_range(parsed, options=_EXTENSIONS):
        name, content = _tagged(event)
        start, end = character_at(place["start"]), character_at(place["end"])
        is_literal = name == "Text" and content == parsed[start:end]
        yield name, text[start:end] if is_literal else content, start, end


def _is_closed(fenced: str) -> bool:
    """Its fence is missing if the block ends without one, or runs into the opening of another."""
    (opening, _), *others = _FENCE.findall(fenced.replace("\r", "\n"))
    following = [after for fence, after in others if fence.startswith(opening)]
    return following == [""]


class _MarkdownReader:
    def __init__(self, text: str, given: str) -> None:
        self.tokens: list[Token] = []
        self._text, self._given = text, given
        self._open: list[tuple[str, int, int]] = [("", TEXT, IN_MARKDOWN)]  # and how text is read
        self._paragraph = self._read_up_to = 0
        self._html_lines: list[str] = []
        self._is_in_a_header = False

    def take(self, event: str, content: Any, start: int, end: int) -> None:
        if event == "Start":
            self._begin(*_tagged(content), start, end)
        elif event == "End":
            self._finish(_tagged(content)[0], start, end)
        elif event == "Html":  # with spaces for any > of a quotation before it
            self._html_lines.append(" " * (start - self._read_up_to) + self._text[start:end])
            self._read_up_to = end
        elif event == "InlineHtml":
            self.tokens += html_tokens(self._text[start:end], start, self._paragraph)
        elif event in ("Text", "SoftBreak"):
            _, type, kind = self._open[-1]
            self.tokens.append(Token(type, content or " ", start, end, kind))
        elif event in ("Code", "HardBreak", "Rule"):
            name = {"Code": "code", "HardBreak": "br", "Rule": "hr"}[event]
            self.tokens += [Token(OPENS, name, start, start), Token(CLOSES, name, end, end)]

    def _begin(self, element: str, about: Any, start: int, end: int) -> None:
        name, (_, type, kind) = _ELEMENTS.get(element, "p"), self._open[-1]
        if element == "CodeBlock" and about == "Indented":
            name = "pre"
        elif element == "CodeBlock":
            name = CODE_BLOCK if _is_closed(self._text[start:end]) else "p"
            type, kind = LINES, FIXED
        elif element == "Heading":  # links refer to its text, which must therefore stay
            is_of_an_admonition = self._text[start] == "#" != self._given[start]
            name, kind = "p" if is_of_an_admonition else about["level"].lower(), FIXED
        elif element == "Link" and about["link_type"] not in ("Inline", "Reference"):
            kind = FIXED
        elif element == "TableCell" and self._is_in_a_header:
            name = "th"
        elif name == "tr":
            self._is_in_a_header = element == "TableHead"
        self._open.append((name, type, kind))
        self._paragraph += name not in ("span", IMAGE)
        self._html_lines, self._read_up_to = [], start
        self.tokens.append(Token(OPENS, name, start, start))

    def _finish(self, element: str, start: int, end: int) -> None:
        name, _, _ = self._open.pop()
        if element == "HtmlBlock":
            self.tokens += html_tokens("".join(self._html_lines), start)
        elif name == "tr":  # the library drops the cells that the header has no column for
            for cell in re.compile(r"[^|\r\n]+").finditer(self._text, self._read_up_to, end):
                self.tokens.append(Token(TEXT, cell[0], *cell.span(), FIXED))
                self.tokens.append(Token(CLOSES, "td", cell.end(), cell.end()))
        self._paragraph += name not in ("span", IMAGE)
        self._read_up_to = end
        if name == CODE_BLOCK:  # of what a template calls a fence, only the content is code
            end = self.tokens[-1].end
        self.tokens.append(Token(CLOSES, name, end, end))


def prose_of_markdown(given: str) -> Prose:
    masks = masked(given, is_markdown=True)
    reader = _MarkdownReader(masks.text, given)
    for event in _events(masks.text):
        reader.take(*event)
    return prose_of_tokens(given, MARKDOWN, masks, reader.tokens)
