"""Writing entities' names into a text: in place of pronouns, or beside them."""

from collections.abc import Iterable, Iterator

from coref_lib.documents.language import is_plainly_not_english
from coref_lib.entities.entities import Entities
from coref_lib.entities.results import Bounds, Edit
from coref_lib.entities.rewriting.i_and_you import Voices
from coref_lib.entities.rewriting.pronoun_slots import Slot
from coref_lib.entities.rewriting.quoted import may_be_the_speaker
from coref_lib.entities.rewriting.repetition import Repetitions
from coref_lib.entities.rewriting.sources import NameSource, Sources
from coref_lib.entities.rewriting.wording import fitted
from coref_lib.markup.languages import bracketed, escaped
from coref_schemas.settings import Options

NO_CONFIDENCE = "the model has no calibration, so it gives no confidence"
UNCALIBRATED = f"{NO_CONFIDENCE}, and rewrites nothing unless --min-confidence is 0"


def edited(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """That part of the text, after edits that lie in it and are in order."""
    parts = []
    for edit in edits:
        parts += [text[start : edit.start], edit.replacement]
        start = edit.end
    return "".join([*parts, text[start:end]])


def edits_by_member(entities: Entities, options: Options) -> dict[int, Edit]:
    """In the order of the text. That of a pronoun which is in no chain has a negative key."""
    least, scored = options.min_confidence, entities.coreference.antecedent_scores
    if least is None and scored:
        least = scored.calibration.min_confidence
    if least is None or (least and not scored):
        return {}
    if entities.document.tags is None or is_plainly_not_english(entities.document):
        return {}
    sources = Sources(entities, least)
    if options.style == "replace":
        return dict(_replacements(entities, sources))
    found = dict(_annotations(entities, sources, least))
    edits = ((member, edit) for member, edit in found.items() if edit)
    return dict(sorted(edits, key=lambda each: each[1].start))


def _replacements(entities: Entities, sources: Sources) -> Iterator[tuple[int, Edit]]:
    if not (offered := list(sources)):
        return
    repetitions = Repetitions(entities, sources.are_quoted)
    for word, member, source, slot in offered:
        if sources.are_quoted[word] or repetitions.would_repeat(member, source):
            continue
        if edit := _replacement(entities, word, source, slot):
            repetitions.add(member, source)
            yield member, edit


def _annotations(
    entities: Entities, sources: Sources, least: float
) -> Iterator[tuple[int, Edit | None]]:
    for word, member, source, slot in sources:
        if not (sources.are_quoted[word] and may_be_the_speaker(entities, member, source.nouns)):
            bounds = _bounds(entities, source)
            yield (
                member,
                _annotation(entities, word, slot.end, source.words, bounds, source.confidence),
            )
    for voice in Voices(entities):
        is_sure = voice.confidence is None or voice.confidence >= least
        if is_sure and not sources.slots.is_code(voice.word):
            key = -1 - voice.word if voice.member is None else voice.member
            yield key, _annotation(entities, voice.word, voice.end, *voice[3:])


def _bounds(entities: Entities, source: NameSource) -> Bounds:
    return Bounds(*entities.offsets.slice(source.name.start, source.name.end)[:2])


def _annotation(
    entities: Entities, word: int, after: int, words: str, source: Bounds, confidence: float | None
) -> Edit | None:
    offsets, (first, last) = entities.offsets, entities.offsets.plain_bounds(word, after)
    if (prose := offsets.prose) and not prose.can_change(first, last):
        return None
    start, end, text = offsets.slice(word, after)
    note = bracketed(words, prose, last - 1) if prose else f"[{words}]"
    return Edit(start, end, text, f"{text} {note}", source, confidence)


def _replacement(entities: Entities, word: int, source: NameSource, slot: Slot) -> Edit | None:
    offsets, (first, last) = entities.offsets, entities.offsets.plain_bounds(word, slot.end)
    if (prose := offsets.prose) and not prose.can_change(first, last):
        return None
    if not slot.takes_a_name or _needs_an_article(entities, word, source):
        return None
    words = fitted(offsets, source.words, word, slot)
    replacement = escaped(words, prose, first) if prose else words
    bounds = _bounds(entities, source)
    return Edit(*offsets.slice(word, slot.end), replacement, bounds, source.confidence)


def _needs_an_article(entities: Entities, pronoun: int, source: NameSource) -> bool:
    """Or else "some of them" would become "some of farmers"."""
    before, own = entities.document.words[pronoun - 1 : pronoun + 1] if pronoun else ("", "")
    is_bare = source.name.kind == "noun" and not source.words.startswith("the ")
    return (before, own) == ("of", "them") and is_bare
