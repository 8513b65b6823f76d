"""Quotation marks, and all the text that they may enclose. A doubtful stretch counts as quoted."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from coref_lib.documents.offsets import OffsetMap

DOUBLE, SINGLE, _CORNER, _TAG = range(1, 5)
OPENS, EITHER, CLOSES = 1, 0, -1
_MAY_CLOSE = -2  # or it is an apostrophe or an inch mark
# Each with its kind, and its side in English. Spaces around it count for more, as German turns it.
MARKS = {
    **dict.fromkeys(["``", *"“«„‟"], (DOUBLE, OPENS)),
    **dict.fromkeys(["''", *"”»"], (DOUBLE, CLOSES)),
    **dict.fromkeys('"＂', (DOUBLE, EITHER)),
    **dict.fromkeys("‘`‚‛‹", (SINGLE, OPENS)),
    **dict.fromkeys("’›", (SINGLE, CLOSES)),
    "'": (SINGLE, EITHER),
    **dict.fromkeys("「『｢〝《", (_CORNER, OPENS)),
    **dict.fromkeys("」』｣〞〟》", (_CORNER, CLOSES)),
}
# Exported tables often hold HTML, and are read as plain text.
_ESCAPED = {"&quot;": '"', "&#34;": '"', "&ldquo;": "“", "&rdquo;": "”"}
_SPELLINGS = MARKS | {escape: MARKS[mark] for escape, mark in _ESCAPED.items()}
GERSHAYIM = '(?<=[א-ת])["״](?=[א-ת](?![א-ת]))'  # before the last letter of a Hebrew acronym
_NO_MARK = rf"```+|{GERSHAYIM}|(?<=\w)['’‘`](?=\w)|['’](?:s|m|d|re|ve|ll|n['’]?)(?!\w)"
_MARK = re.compile(rf"{_NO_MARK}|({'|'.join(_SPELLINGS)}|</?(?:blockquote|q)\b)")
_MAY_BEGIN_ONE = re.compile(f"[<&{''.join(mark[0] for mark in MARKS)}]")  # found far quicker
_ELISION = re.compile(r"(?i)[’`]|['‘](?:\d\d|(?:em|tis|twas|till?|cause|bout|round)\b)")
_ENDS_A_CLAUSE = re.compile(r"[,;:)\]]|\.(?!\.)")
_LINE_START = re.compile(r"\n[ \t>]*\Z")
_INTRODUCTION = re.compile(r"(?:\A|[\n,:])\s*\Z")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_SIDE_OF_TAG = {"``": OPENS, "''": CLOSES}
_REACH = 4000  # characters, of a mark that has no sure partner


class _Open(NamedTuple):
    start: int
    end: int  # unless a later mark closes it
    needs_closing: bool


def between_marks(offsets: OffsetMap) -> list[tuple[int, int, int]]:
    """Stretches of words that may overlap, each with its kind of mark, or 0 if none opens it.

    One runs from its opening mark up to its closing mark, or as far as it may reach without one.
    """
    text, of_kind, at = offsets.plain, defaultdict(list), 0
    while first := _MAY_BEGIN_ONE.search(text, at):
        mark = _MARK.match(text, first.start())
        at = (mark or first).end()
        if mark and mark[1]:
            of_kind[_SPELLINGS.get(mark[1], (_TAG,))[0]].append(mark)
    if not of_kind:
        return []
    sides = {} if offsets.is_exact else dict(_sides_among_words(offsets))
    breaks = [0, *(match.end() for match in _BLANK_LINE.finditer(text)), len(text)]
    found = [it for kind, marks in of_kind.items() for it in _paired(kind, marks, breaks, sides)]
    words = offsets.plain_starts.searchsorted([stretch[:2] for stretch in found]).tolist()
    return [(start, end, it[2]) for (start, end), it in zip(words, found, strict=True)]


def _sides_among_words(offsets: OffsetMap) -> Iterator[tuple[int, int]]:
    """Words without their text have no spaces to tell a straight mark's side by."""
    document, words = offsets.document, offsets.document.words
    for word, tag in enumerate(document.tags or ()):
        if words[word] not in ('"', "'"):
            continue
        at, following = offsets.plain_starts.item(word), "".join(words[word + 1 : word + 2])
        if tag in _SIDE_OF_TAG and not document.parser:  # a parser's tags are often wrong here
            yield at, _SIDE_OF_TAG[tag]
        elif word in offsets.sentence_starts and following[:1].isupper():
            yield at, OPENS
        elif words[word] == "'" and words[word - 1].isalpha() and not following.istitle():
            yield at, _MAY_CLOSE


def _paired(
    kind: int, marks: list[re.Match[str]], breaks: list[int], known_sides: Mapping[int, int]
) -> Iterator[tuple[int, int, int]]:
    opened: list[_Open] = []
    last_closed = 0
    for mark in marks:
        text, at = mark.string, mark.start()
        number = bisect_right(breaks, at)
        first, last = max(breaks[number - 1], at - _REACH), min(breaks[number], at + _REACH)
        while opened and not opened[-1].needs_closing and opened[-1].start < at - _REACH:
            yield *opened.pop()[:2], kind
        is_open = bool(opened) and opened[-1].needs_closing
        side = known_sides.get(at) or _side(mark, kind) or (CLOSES if is_open else OPENS)
        if side == OPENS:
            opens_a_line = kind != _TAG and _LINE_START.search(text, max(at - 20, 0), at)
            if opens_a_line or at in known_sides:  # an open speech goes on here
                yield from ((start, min(end, at), kind) for start, end, _ in opened)
                opened.clear()
            if kind == SINGLE and _ELISION.match(text, at):
                opened.append(_Open(at, at, False))
            else:  # a speech that nothing closes may go on past its paragraph
                is_speech = text[mark.end() : mark.end() + 1].isupper() and _is_introduced(text, at)
                opened.append(_Open(at, at + _REACH if is_speech else last, True))
        elif side == CLOSES:
            yield (opened.pop().start, at, kind) if opened else (max(first, last_closed), at, 0)
            last_closed = at
        elif opened and opened[-1].start >= (at - _REACH if is_open else first):
            opened[-1] = _Open(opened[-1].start, at, False)
    yield from ((start, end, kind) for start, end, _ in opened)


def _is_introduced(text: str, at: int) -> bool:
    return bool(_INTRODUCTION.search(text, max(at - 3, 0), at))


def _side(mark: re.Match[str], kind: int) -> int:
    """A mark clings to the words that it encloses."""
    if kind == _TAG:
        return CLOSES if "/" in mark[0] else OPENS
    text, (start, end), own = mark.string, mark.span(), _SPELLINGS[mark[0]][1]
    before, after = text[start - 1 : start], text[end : end + 1]
    pull = (0 if _ENDS_A_CLAUSE.match(text, end) else _weight(after)) - _weight(before)
    if kind == _CORNER:
        return own
    if pull > 0 or (before == "\n" and after == " " and own == EITHER):
        return OPENS
    if before.isdigit() or (kind == SINGLE and before.isalpha()):
        return _MAY_CLOSE
    return CLOSES if pull else own


def _weight(character: str) -> int:
    return 2 if character.isalnum() else 1 if character.strip() else 0
