"""The prose of HTML: a whole page, or the tags in Markdown.

Python's own parser drops what follows an unfinished tag or comment, or takes quadratic time over
it, by its version. Here whatever is not a whole tag or comment is text.
"""

import html
import re
from collections.abc import Iterator

from coref_lib.markup.elements import CLOSES, COMMENT, OPENS, TEXT, Token, prose_of_tokens
from coref_lib.markup.masking import masked
from coref_lib.markup.prose import HTML, IN_HTML, Prose

_QUOTED = r"""(?:"[^"]*+"|'[^']*+')(?=[\s/>])"""
_ATTRIBUTES = rf"(?:[^<>=]*+=\s*+(?:{_QUOTED})?+){{0,100}}+[^<>]*+"
_MARKUP = re.compile(
    rf"<(?P<closes>/?)(?P<name>[A-Za-z][^\s/<>]*+){_ATTRIBUTES}>"
    r"|<!--(?:-?>|(?:[^<-]++|<(?!!--[^>])|-(?!-!?>))*+--!?>)"
    r"|<(?:!(?!--)|\?)[^<>]*+>"
)
_END_OF = {name: re.compile(rf"(?i)</{name}\s*+>") for name in ("script", "style")}
_ENTITY_OR_NOT = re.compile(r"&#?\w{1,32};?|[^&]+|&")


def html_tokens(part: str, start: int, paragraph: int | None = None) -> Iterator[Token]:
    """`part` is at `start` in its file."""
    at, ends_of = 0, dict(_END_OF)
    while tag := _MARKUP.search(part, at):
        yield from _text(part, at, tag.start(), start)
        at, name = tag.end(), (tag["name"] or "").lower()
        place = start + tag.start(), start + at
        if not name:
            yield Token(COMMENT, "", *place)
            continue
        yield Token(CLOSES if tag["closes"] else OPENS, name, *place, paragraph=paragraph)
        if tag[0].endswith("/>"):
            yield Token(CLOSES, name, place[1], place[1], paragraph=paragraph)
        elif name in ends_of and not tag["closes"]:  # its content has no tags
            if end := ends_of[name].search(part, at):
                at = end.start()
            else:
                del ends_of[name]
    yield from _text(part, at, len(part), start)


def _text(part: str, first: int, last: int, start: int) -> Iterator[Token]:
    for run in _ENTITY_OR_NOT.finditer(part, first, last):
        yield Token(TEXT, html.unescape(run[0]), start + run.start(), start + run.end(), IN_HTML)


def prose_of_html(given: str) -> Prose:
    masks = masked(given, is_markdown=False)
    return prose_of_tokens(given, HTML, masks, list(html_tokens(masks.text, 0)))
