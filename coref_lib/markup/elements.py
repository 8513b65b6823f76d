"""Which elements of a page hold prose. Markdown and HTML both come here, as HTML's tokens."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coref_lib.markup.masking import BLANK, WORD, Masked
from coref_lib.markup.prose import FIXED, TITLE, Layout, Place, Prose, ProseWriter

OPENS, CLOSES, TEXT, LINES, COMMENT = range(5)  # the line ends of TEXT mean nothing
CODE_BLOCK, IMAGE = "code block", "image description"  # of Markdown

_CODE = frozenset("code kbd samp tt var".split())
_PREFORMATTED = frozenset("pre textarea xmp".split())
_UNREAD = {CODE_BLOCK, IMAGE, *"iframe math rt script select style svg template".split()}
_MAY_HIDE = _CODE | _PREFORMATTED | _UNREAD | {"sup"}
_FORMATTING = frozenset(
    """a abbr acronym b bdi bdo big br cite del dfn em font i img ins mark nobr ruby s small span
    strike strong u wbr""".split()
)
_WITHIN_A_BLOCK = _CODE | {"rt", "sup"}
_INLINE = _FORMATTING | _WITHIN_A_BLOCK | {IMAGE, "data", "math", "q", "sub", "svg", "time"}
_NEED_NO_END = _FORMATTING | {"hr", "li", "p"}
_HEADINGS = {"title": TITLE, **{f"h{level}": level for level in range(1, 7)}}
_FOR_THE_BROWSER = "script", "style", "svg"
_QUOTATIONS = "blockquote", "q"
_NAMED_AS_ONE = re.compile(r"""(?i)<(?:[\w.]*quote\b|[^<>]*\bclass=["']?[\w -]*quote)""")

_MASKED_OR_NOT = re.compile(rf"{WORD}|{BLANK}+|[^{WORD}{BLANK}]+")
_WORD = re.compile(r"""[("“'‘]*+(?:[^\W\d_]++(?:['’-][^\W\d_]++)*+|\d++)[.,;:?!)"”'’]*+""")
_DECORATION = re.compile(r"[-*_>|~—–]+")
_ENDS_A_SENTENCE = re.compile(r"""\w\w[.?!]["”'’]?(?!\S)""")
_LONGEST_FOOTNOTE_MARK = 3  # words, as in [better source needed]


class Token(NamedTuple):
    type: int
    value: str  # an element's name, or the text
    start: int
    end: int
    kind: int = FIXED  # of a text's characters
    paragraph: int | None = None  # that of Markdown in which a tag stands


def prose_of_tokens(given: str, markup: str, masks: Masked, tokens: list[Token]) -> Prose:
    """Only an element that is closed hides anything, or one stray tag would hide all after it."""
    writer, closers = ProseWriter(given, markup), _closers(tokens)
    judged = dict.fromkeys(_MAY_HIDE, 0)  # up to which token, so that nesting takes linear time
    at, ends_of_quotations = 0, set()
    unread: dict[str, list[Place]] = defaultdict(list)
    while at < len(tokens):
        token, closer = tokens[at], closers.get(at)
        writer.open_quotations -= at in ends_of_quotations
        if closer and token.value not in _QUOTATIONS and _NAMED_AS_ONE.match(given, *token[2:4]):
            writer.open_quotations += 1
            ends_of_quotations.add(closer)
        _write(writer, token, closer is not None, masks)
        at += 1
        if closer is None or closer < judged.get(name := token.value, len(tokens)):
            continue
        judged[name] = closer
        if not _holds_prose(name, tokens[at:closer]):
            if name in _CODE:
                writer.reads_code(token.start, tokens[closer].end)
            if name != IMAGE:
                writer.keeps(token.end, tokens[closer].start)
            unread[name].append((token.start, tokens[closer].end))
            at = closer
        elif name in _PREFORMATTED:
            is_the_page = 2 * (tokens[closer].end - token.start) > len(given)
            tokens[at:closer] = [_as_lines(inner, is_the_page) for inner in tokens[at:closer]]
    comments = (token[2:4] for token in tokens if token.type == COMMENT)
    scripts = (place for name in _FOR_THE_BROWSER for place in unread[name])
    layout = Layout(
        tables=sorted(_tables(tokens, closers)),
        items=[
            (tokens[n].start, tokens[closers[n]].end) for n in closers if tokens[n].value == "li"
        ],
        code=[place for name in (CODE_BLOCK, *_PREFORMATTED) for place in unread[name]],
        unseen=[*masks.directives, *comments, *scripts],
        front_matter=masks.front_matter,
    )
    return writer.finish(layout)


def _tables(tokens: Sequence[Token], closers: dict[int, int]) -> Iterator[tuple[int, int, int]]:
    """Those whose first row has only header cells."""
    for opener in (number for number in closers if tokens[number].value == "table"):
        rows, cells = list[int](), set()
        for token in map(tokens.__getitem__, range(opener + 1, closers[opener])):
            if token.type != OPENS:
                continue
            if token.value == "table" or len(rows) == 2:
                break
            if token.value == "tr":
                rows.append(token.start)
            cells.add(token.value)
        if len(rows) == 2 and "th" in cells and "td" not in cells:
            yield tokens[opener].start, rows[1], tokens[closers[opener]].end


def _closers(tokens: Sequence[Token]) -> dict[int, int]:
    """For each element that is closed, the number of the token that does so."""
    closers, blocks = {}, 0
    waiting: dict[tuple[str, int | None], list[tuple[int, int]]] = defaultdict(list)
    for at, (type, name, _, _, _, paragraph) in enumerate(tokens):
        if type == OPENS:
            waiting[name, paragraph].append((at, blocks))
        elif type == CLOSES and waiting[name, paragraph]:
            opener, block = waiting[name, paragraph].pop()
            if block == blocks or name not in _WITHIN_A_BLOCK:
                closers[opener] = at
        blocks += type in (OPENS, CLOSES) and name not in _INLINE and paragraph is None
    return closers


def _holds_prose(name: str, content: Sequence[Token]) -> bool:
    """`sup` has footnote marks or else small print, and `pre` has code or else a letter."""
    text = "".join(token.value for token in content if token.type in (TEXT, LINES))
    if name == "sup":
        return len(re.findall(r"[^\W\d_]{2,}", text)) > _LONGEST_FOOTNOTE_MARK
    if name not in _PREFORMATTED or any(token[:2] == (OPENS, "code") for token in content):
        return False
    words = [word for word in text.split() if not _DECORATION.fullmatch(word)]
    plain = sum(1 for word in words if _WORD.fullmatch(word))
    return plain >= max(0.75 * len(words), 3) and bool(_ENDS_A_SENTENCE.search(text))


def _as_lines(token: Token, may_change: bool) -> Token:
    """In a page that has other prose, sentences set like code may be a program's output."""
    if token.type != TEXT:
        return token
    return token._replace(type=LINES, kind=token.kind if may_change else FIXED)


def _write(writer: ProseWriter, token: Token, is_closed: bool, masks: Masked) -> None:
    if token.type == CLOSES:
        _close(writer, token.value)
    elif token.type == COMMENT:
        return
    elif token.type != OPENS:
        _read(writer, token, masks)
    elif not is_closed and _may_be_a_placeholder(token, writer.given):
        writer.reads_code(token.start, token.end)
    else:
        _open(writer, token)


def _may_be_a_placeholder(tag: Token, given: str) -> bool:
    """As in "type run <script>"."""
    is_bare = "=" not in given[tag.start : tag.end]
    return tag.paragraph is not None and is_bare and tag.value not in _NEED_NO_END


def _open(writer: ProseWriter, token: Token) -> None:
    writer.opens(token.start)
    writer.open_quotations += token.value in _QUOTATIONS
    if token.value == "tr":
        writer.begins_row(token.start)
    if token.value == "br":
        writer.breaks_line()
    elif token.value not in _INLINE:
        writer.begins_block(_HEADINGS.get(token.value))


def _close(writer: ProseWriter, name: str) -> None:
    if name != "a":  # an empty anchor may stand between a heading's # and its words
        writer.closes(name in _HEADINGS)
    writer.open_quotations -= name in _QUOTATIONS and writer.open_quotations > 0
    if name in ("tr", "table"):
        writer.ends_row()
    if name not in _INLINE:
        writer.begins_block()


def _read(writer: ProseWriter, token: Token, masks: Masked) -> None:
    reads = writer.reads if token.type == TEXT else writer.reads_lines
    if BLANK not in token.value and WORD not in token.value:
        reads(token.value, token.start, token.end, token.kind)
        return
    for run in _MASKED_OR_NOT.finditer(token.value):
        start, end = (min(token.start + at, token.end) for at in run.span())
        if start in masks.words:
            writer.reads_code(start, masks.words[start])
        elif run[0][0] in (BLANK, WORD):
            writer.leaves_space()
        else:
            reads(run[0], start, end, token.kind)
