"""WebVTT and SRT: what their cues say, with the place that each character came from."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from coref_lib.formats.labels import NAME, REMARK, is_a_heading
from coref_lib.markup.prose import IN_HTML, IN_PLAIN, NOBODY, Label, Prose, ProseWriter
from coref_lib.markup.turns import TRANSCRIPT

CAPTION_ENDINGS = ".vtt", ".srt"

_CLOCK = r"(?:\d{1,4}:)?\d\d?:\d\d[.,]\d{1,3}"
_TIMING = rf"[ \t]*{_CLOCK}[ \t]*-->[ \t]*{_CLOCK}[^\r\n]*+"
_END = r"(?:\r\n|\r|\n)"
_OPENING = re.compile(rf"\ufeff?\s*+(?:(WEBVTT)\b|(?:\d+[ \t]*{_END})?{_TIMING})")
_NUMBER = rf"(?:\d+[ \t]*{_END})?"
_CUE = re.compile(
    rf"(?<![^\r\n\ufeff]){_NUMBER}{_TIMING}"
    rf"(?P<lines>(?:{_END}(?!{_NUMBER}{_TIMING})[ \t]*+[^\r\n]++)*+)"
)
_PART = re.compile(
    r"<v(?:\.[^\s<>]*)?[ \t]+(?P<voice>[^<>\r\n]+)>"
    r"|(?P<tag></?(?:[bciuv]|font|lang|ruby|rt|[\d:.]+)\b[^<>\r\n]*>|\{\\[^{}\r\n]*\})"
    r"|(?<=[\r\n])[ \t]*(?P<mark>>> ?|&gt;&gt; ?|[-–] ?(?![-\d]))?"
    rf"(?:(?P<name>{NAME}){REMARK}:(?=\s))?(?<![\r\n])"
    r"|&#?\w+;|[^<&{\r\n]+|(?s:.)"
)
_ENDS_A_SENTENCE = re.compile(r"[.?!…♪\])][\"”’']*\s*\Z")


class _Saying(NamedTuple):
    """A cue, or one voice's part of it."""

    opening: int
    label: Label | None  # None goes on with the last speaker
    parts: list[tuple[str, int, int]]

    @property
    def text(self) -> str:
        return "".join(text for text, _, _ in self.parts).strip()


def prose_of_captions(given: str) -> Prose | None:
    if not (opening := _OPENING.match(given)):
        return None
    kind, has_voices = IN_HTML if opening[1] else IN_PLAIN, bool(re.search(r"<v[ .\t]", given))
    cues = (_sayings_in(cue, has_voices) for cue in _CUE.finditer(given))
    sayings = [saying for own in cues for saying in own if saying.text]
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


def _sayings_in(cue: re.Match[str], has_voices: bool) -> Iterator[_Saying]:
    """Where voices are marked, a cue without one is nobody's, and a colon is only a colon."""
    saying = _Saying(cue.start(), NOBODY if has_voices else None, [])
    for part in _PART.finditer(cue.string, *cue.span("lines")):
        group, name = ("voice", part["voice"]) if part["voice"] else ("name", part["name"])
        if group == "name" and name and (has_voices or not _is_a_speaker(name)):
            saying.parts.append(
                (cue.string[part.start("name") : part.end()], part.start("name"), part.end())
            )
        elif name or (part["mark"] and not has_voices):
            label = Label(html.unescape(name).strip(), *part.span(group)) if name else NOBODY
            yield saying
            saying = _Saying(part.start() if saying.text else saying.opening, label, [])
        elif not part["tag"]:
            saying.parts.append((html.unescape(part[0]), *part.span()))
    yield saying


def _is_a_speaker(label: str) -> bool:
    return not (is_a_heading(label) or label.split()[0].islower() or label.split()[-1].islower())
