"""WebVTT and SRT: what their cues say, with the place that each character came from."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from coref_lib.formats.labels import ANY_NAME, REMARK, speakers_of_cues
from coref_lib.markup.prose import IN_HTML, IN_PLAIN, NOBODY, Label, Prose, ProseWriter
from coref_lib.markup.turns import TRANSCRIPT

_CLOCK = r"(?:\d{1,4}:)?\d\d?:\d\d[.,]\d{1,3}"
_TIMING = rf"[ \t]*{_CLOCK}[ \t]*-->[ \t]*{_CLOCK}[^\r\n]*+"
_END = r"(?:\r\n|\r|\n)"
_OPENING = re.compile(rf"\ufeff?\s*+(?:(WEBVTT)\b|(?:\d+[ \t]*{_END})?{_TIMING})")
_NUMBER = rf"(?:\d+[ \t]*{_END})?"
_CUE = re.compile(
    rf"(?<![^\r\n\ufeff]){_NUMBER}{_TIMING}"
    rf"(?P<lines>(?:{_END}(?!{_NUMBER}{_TIMING})[ \t]*+[^\r\n]++)*+)"
)
_TAG = r"</?(?:[bciu]|font|lang|ruby|rt|[\d:.]+)\b[^<>\r\n]*>|</v>|\{\\[^{}\r\n]*\}"
_LINE_OPENING = (
    rf"(?<=[\r\n])(?:[ \t]|{_TAG})*+(?P<mark>>> ?|&gt;&gt; ?|[-–] ?(?![-\d]))?+"
    rf"(?:(?P<name>{ANY_NAME}){REMARK}:(?=\s))?(?<![\r\n])"
)
_VOICE = r"<v(?:\.[^\s<>]*)?[ \t\xa0]+(?P<voice>[^<>\r\n]+)>"
_PART = re.compile(
    rf"{_VOICE}|(?P<opening>{_LINE_OPENING})|(?P<tag>{_TAG})|&#?\w+;|[^<&{{\r\n]+|(?s:.)"
)
_RUN = re.compile(r"&#?\w+;|[^&]+|&")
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
    kind, has_voices = IN_HTML if opening[1] else IN_PLAIN, bool(re.search(r"<v[\s.]", given))
    cues = [
        (cue.start(), [*_PART.finditer(given, *cue.span("lines"))]) for cue in _CUE.finditer(given)
    ]
    labels = [part["name"] for _, parts in cues for part in parts if part["name"]]
    speakers = None if has_voices else speakers_of_cues(labels, len(cues))
    sayings = [saying for cue in cues for saying in _sayings_in(*cue, speakers) if saying.text]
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


def _sayings_in(
    opening: int, parts: list[re.Match[str]], speakers: set[str] | None
) -> Iterator[_Saying]:
    """Without `speakers`, voices are marked: a cue without one is nobody's, and a colon is text."""
    saying = _Saying(opening, NOBODY if speakers is None else None, [])
    for part in parts:
        group = "voice" if part["voice"] else "name"
        is_named = bool(part["voice"]) or part["name"] in (speakers or ())
        if is_named or (part["mark"] and speakers is not None):
            label = (
                Label(" ".join(html.unescape(part[group]).split()), *part.span(group))
                if is_named
                else NOBODY
            )
            yield saying
            saying = _Saying(part.start() if saying.text else saying.opening, label, [])
        if part["name"] and not is_named:
            for run in _RUN.finditer(part.string, part.start("name"), part.end()):
                saying.parts.append((html.unescape(run[0]), *run.span()))
        elif not (part["opening"] or part["tag"] or part["voice"]):
            saying.parts.append((html.unescape(part[0]), *part.span()))
    yield saying
