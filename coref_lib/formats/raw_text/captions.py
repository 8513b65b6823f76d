"""WebVTT, SRT and Whisper's timed lines: what they say, with the place of each character."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from coref_lib.formats.raw_text.speaker_labels import (
    ANY_NAME,
    IN_BRACKETS,
    REMARK,
    label_of,
    speakers_of_cues,
)
from coref_lib.markup.prose import IN_HTML, IN_PLAIN, NOBODY, TRANSCRIPT, Label, Prose, ProseWriter

_CLOCK = r"-?\d{1,4}(?::\d\d?){1,2}(?:[.,:]\d{1,7})?"
_TIMING = (
    rf"[ \t]*+\[?{_CLOCK}[ \t]*+(?:--?|[–—])>[ \t]*+{_CLOCK}"
    r"(?:\]|(?:[ \t]++(?:align|line|position|region|size|vertical|[XY][12]):\S++)*+)"
)
_END = r"(?:\r\n|\r|\n)"
_LINE = r"[^\r\n]*+"
_TITLE_LINES = 5
_OPENING = re.compile(
    rf"\ufeff?\s*+(?:(?P<header>WEBVTT\b{_LINE}(?:{_END}[A-Za-z-]++[:=]{_LINE})*+)"
    rf"|(?=(?:{_LINE}\s++){{0,{_TITLE_LINES}}}?{_TIMING}))"
)
_NUMBER = rf"[ \t]*+\d++[ \t]*+{_END}"
_OF_SRT = re.compile(rf"(?<![^\r\n\ufeff])(?P<cue>(?:{_NUMBER}{_END}*+)?{_TIMING})")
_OF_WEBVTT = re.compile(  # which also has comments, styles and names for cues, after a blank line
    rf"{_OF_SRT.pattern}|(?:(?<=\n\n)|(?<=\r\r)|(?<=\n\r\n))"
    rf"(?:(?:NOTE(?=\s)|(?:STYLE|REGION)[ \t]*+(?=[\r\n])){_LINE}"
    rf"(?:{_END}(?!{_TIMING})[^\r\n]++)*+|(?!{_TIMING}){_LINE}(?<![.,?!])(?={_END}{_TIMING}))"
)
_TAG = (
    r"(?i:</?(?:[bciuv]|font|lang|ruby|rt)(?:\.[^\s<>]++)?>|<(?:font|lang) [^<>\r\n]*+>)"
    rf"|<{_CLOCK}>|\{{\\[^{{}}\r\n]*+\}}"
)
_LINE_OPENING = (
    rf"(?:[ \t]|{_TAG})*+(?P<mark>>> ?|&gt;&gt; ?|[-–] ?(?![-\d]))?+"
    rf"(?:(?P<name>{IN_BRACKETS}):?|(?P<plain_name>{ANY_NAME}){REMARK}:(?!\S))?"
)
_VOICE = r"<v(?:\.[^\s<>]*)?[ \t\xa0]+(?P<voice>[^<>\r\n]+)>"
_PART = re.compile(rf"{_VOICE}|(?P<tag>{_TAG})|&#?\w+;|[^<&{{]+|.")
_OPENS_A_LINE, _IS_A_TAG = re.compile(_LINE_OPENING), re.compile(_TAG)
_HAS_TEXT = re.compile(r"\S[^\r\n]*+")
_ENDS_A_SENTENCE = re.compile(r"[.?!…♪\])][\"”’']*\s*\Z")


class _Cue(NamedTuple):
    opening: int
    lines: list[re.Match[str]]

    @property
    def texts(self) -> list[list[str]]:
        return [_IS_A_TAG.sub("", line[0]).split() for line in self.lines]


class _Saying(NamedTuple):
    """A cue, or one voice's part of it."""

    opening: int
    label: Label | None  # None goes on with the last speaker
    parts: list[tuple[str, int, int]]

    @property
    def text(self) -> str:
        return "".join(text for text, _, _ in self.parts).strip()


def prose_of_captions(given: str) -> Prose | None:
    if not ((opening := _OPENING.match(given)) and _OF_SRT.search(given)):
        return None
    kind = IN_HTML if opening["header"] else IN_PLAIN
    cues = _unrolled(list(_cues(given, opening)))
    names = [name for cue in cues for line in cue.lines if (name := _opening_of(line).name)]
    speakers = None if re.search(_VOICE, given) else speakers_of_cues(names, len(cues))
    sayings = [saying for cue in cues for saying in _sayings_in(cue, speakers) if saying.text]
    # Most captions are cut to fit a screen, but some have a turn or a sentence to a cue.
    are_cut = any(
        second.text[0].islower() and not _ENDS_A_SENTENCE.search(first.text)
        for first, second in pairwise(sayings)
        if second.label is None or second.label.name == (first.label or NOBODY).name
    )
    writer, label, is_over = ProseWriter(given, TRANSCRIPT), NOBODY, True
    for saying in sayings:
        before, label = label, saying.label or label
        if label.name != before.name or is_over or not are_cut:
            writer.begins_block()
            writer.begins_turn(label)
        writer.opens(saying.opening)
        writer.leaves_space()
        for part in saying.parts:
            writer.reads(*part, kind)
        is_over = not label.name and bool(_ENDS_A_SENTENCE.search(saying.text))
    return writer.finish()


def _cues(given: str, opening: re.Match[str]) -> Iterator[_Cue]:
    """All that is not the format's own is said, even above the first cue or after a blank line."""
    cue, at = _Cue(0, []), opening.end()
    for own in (_OF_WEBVTT if opening["header"] else _OF_SRT).finditer(given, at):
        cue.lines.extend(_HAS_TEXT.finditer(given, at, own.start()))
        at = own.end()
        if own["cue"]:
            yield from [cue] * bool(cue.lines)
            cue = _Cue(own.start(), [])
    cue.lines.extend(_HAS_TEXT.finditer(given, at))
    yield from [cue] * bool(cue.lines)


def _unrolled(cues: list[_Cue]) -> list[_Cue]:
    """Rolling captions show a line again as it moves up. In others, a speaker said it again."""
    texts = [cue.texts for cue in cues]
    shown = [0, *(_overlap(*pair) for pair in pairwise(texts))]
    moves_up = any(0 < count < len(own) for count, own in zip(shown, texts, strict=False))
    if not moves_up or 2 * sum(map(bool, shown)) < len(cues) - 1:
        return cues
    new = (_Cue(cue.opening, cue.lines[count:]) for cue, count in zip(cues, shown, strict=True))
    return [cue for cue in new if cue.lines]


def _overlap(before: list[list[str]], after: list[list[str]]) -> int:
    return next((n for n in (3, 2, 1) if before[-n:] == after[:n] and n <= len(after)), 0)


class _LineOpening(NamedTuple):
    name: str  # as it is written, whether or not it is a speaker's
    start: int  # of that, or of what is said
    end: int
    has_a_dash: bool  # or another mark of a new voice


def _opening_of(line: re.Match[str]) -> _LineOpening:
    found = _OPENS_A_LINE.match(line.string, *line.span())
    assert found is not None
    group = "name" if found["name"] else "plain_name"
    start = found.start(group) if found[group] else found.end()
    return _LineOpening(found[group] or "", start, found.end(), bool(found["mark"]))


def _sayings_in(cue: _Cue, speakers: set[str] | None) -> Iterator[_Saying]:
    """Without `speakers`, voices are marked: a cue without one is nobody's, and a colon is text."""
    saying = _Saying(cue.opening, NOBODY if speakers is None else None, [])
    for line in cue.lines:
        name, start, end, has_a_dash = _opening_of(line)
        saying.parts.append((" ", line.start(), line.start()))
        if speakers is not None and (name in speakers or has_a_dash):
            yield saying
            label = label_of(name, start) if name in speakers else NOBODY
            saying = _Saying(line.start() if saying.text else saying.opening, label, [])
        said = end if name in (speakers or ()) else start
        for part in _PART.finditer(line.string, said, line.end()):
            if part["voice"]:
                yield saying
                label = label_of(part["voice"], part.start("voice"))
                saying = _Saying(part.start() if saying.text else saying.opening, label, [])
            elif not part["tag"]:
                saying.parts.append((html.unescape(part[0]), *part.span()))
    yield saying
