"""Writing entities' names into a text: in place of pronouns, or beside them."""

from collections.abc import Iterable
from typing import NamedTuple

from coref_lib.entities.cast import Cast
from coref_lib.entities.entity import Bounds, Edit
from coref_lib.entities.rewriting.sources import DEFAULT_CONFIDENCE, NameSource, Sources
from coref_lib.entities.rewriting.voices import Voices
from coref_lib.entities.rewriting.wording import fitted
from coref_lib.markup.languages import bracketed, escaped
from coref_lib.runtime.errors import InputError
from coref_schemas.settings import CHUNK_WORDS

NO_CONFIDENCE = "the model has no calibration, so it gives no confidence"
UNCALIBRATED = f"{NO_CONFIDENCE}, and would rewrite a pronoun however unsure it is"


class Rewriting(NamedTuple):
    replaces_pronouns: bool = False  # whether results list their edits
    min_confidence: float | None = None  # by default, DEFAULT_CONFIDENCE
    style: str = "replace"
    chunk_words: int = CHUNK_WORDS

    def checked(self, has_confidence: bool) -> "Rewriting":
        """A model without a calibration rewrites all that it can, unless more was asked for."""
        least = self.min_confidence
        if least is not None and not (isinstance(least, int | float) and 0 <= least <= 1):
            raise InputError("min_confidence should be a number from 0 to 1")
        if least and not has_confidence:
            raise InputError(f"{NO_CONFIDENCE}; train it again, or ask for no least confidence")
        if self.style not in ("replace", "annotate"):
            raise InputError("style should be replace or annotate")
        if not (isinstance(self.chunk_words, int) and self.chunk_words > 0):
            raise InputError("chunk_words should be a whole number above 0")
        return self


def edited(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """That part of the text, after edits that lie in it and are in order."""
    parts = []
    for edit in edits:
        parts += [text[start : edit.start], edit.replacement]
        start = edit.end
    return "".join([*parts, text[start:end]])


def edits_by_member(cast: Cast, rewriting: Rewriting) -> dict[int, Edit]:
    """In the order of the text. That of a pronoun which is in no chain has a negative key."""
    if cast.document.tags is None:
        return {}
    least = DEFAULT_CONFIDENCE if rewriting.min_confidence is None else rewriting.min_confidence
    sources = Sources(cast, least)
    found = {m: _edit(cast, sources, m, rewriting.style) for m in sources.pronouns.values()}
    for voice in Voices(cast) if rewriting.style == "annotate" else ():
        is_sure = voice.confidence is None or voice.confidence >= least
        if is_sure and not sources.slots.is_code(voice.word):
            key = -1 - voice.word if voice.member is None else voice.member
            found[key] = _annotation(cast, voice.word, voice.end, *voice[3:])
    edits = ((member, edit) for member, edit in found.items() if edit)
    return dict(sorted(edits, key=lambda each: each[1].start))


def _annotation(
    cast: Cast, word: int, after: int, words: str, source: Bounds, confidence: float | None
) -> Edit | None:
    placed, (first, last) = cast.placed, cast.placed.plain_bounds(word, after)
    if (prose := placed.prose) and not prose.can_change(first, last):
        return None
    start, end, text = placed.slice(word, after)
    note = bracketed(words, prose, last - 1) if prose else f"[{words}]"
    return Edit(start, end, text, f"{text} {note}", source, confidence)


def _edit(cast: Cast, sources: Sources, member: int, style: str) -> Edit | None:
    placed, word = cast.placed, cast.members.heads[member]
    if not ((source := sources.of(member)) and (slot := sources.slots.of(word))):
        return None
    bounds = Bounds(*placed.slice(source.name.start, source.name.end)[:2])
    if style == "annotate":
        return _annotation(cast, word, slot.end, source.words, bounds, source.confidence)
    first, last = placed.plain_bounds(word, slot.end)
    if (prose := placed.prose) and not prose.can_change(first, last):
        return None
    if slot.verb is None or _needs_an_article(cast, word, source):
        return None
    words = fitted(placed, source.words, word, slot)
    replacement = escaped(words, prose, first) if prose else words
    return Edit(*placed.slice(word, slot.end), replacement, bounds, source.confidence)


def _needs_an_article(cast: Cast, pronoun: int, source: NameSource) -> bool:
    """Or else "some of them" would become "some of farmers"."""
    before, own = cast.document.words[pronoun - 1 : pronoun + 1] if pronoun else ("", "")
    is_bare = source.name.kind == "noun" and not source.words.startswith("the ")
    return (before, own) == ("of", "them") and is_bare
