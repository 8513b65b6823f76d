"""Writing entities' names into a text: in place of pronouns, or beside them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from coref_lib.documents.language import is_plainly_not_english
from coref_lib.documents.offsets import OffsetMap
from coref_lib.entities.entities import Entities
from coref_lib.entities.results import Bounds, Edit
from coref_lib.entities.rewriting.any_language import names_for_pronouns
from coref_lib.entities.rewriting.descriptions import described
from coref_lib.entities.rewriting.i_and_you import Voices
from coref_lib.entities.rewriting.pronoun_slots import Slot
from coref_lib.entities.rewriting.quoted import may_be_the_speaker
from coref_lib.entities.rewriting.repetition import Repetitions
from coref_lib.entities.rewriting.singular_they import in_the_singular
from coref_lib.entities.rewriting.sources import NameSource, Sources
from coref_lib.entities.rewriting.wording import fitted
from coref_lib.markup.languages import bracketed, escaped
from coref_schemas.settings import DEFAULT_CONFIDENCE, Options

NO_CONFIDENCE = "the model has no calibration, so it gives no confidence"
UNCALIBRATED = f"{NO_CONFIDENCE}, and rewrites nothing unless --min-confidence is 0"


def edited(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """That part of the text, after edits that lie in it and are in order."""
    parts = []
    for edit in edits:
        parts += [text[start : edit.start], edit.replacement]
        start = edit.end
    return "".join([*parts, text[start:end]])


def _least_confidence(entities: Entities, options: Options) -> float | None:
    """Of an edit. None where none may be made."""
    least, scored = options.min_confidence, entities.coreference.antecedent_scores
    document, is_english = entities.document, entities.members.parts_of_speech is None
    if is_english and (document.tags is None or is_plainly_not_english(document)):
        return None
    if not scored:
        return 0 if least == 0 else None
    return scored.calibration.min_confidence if least is None else least


class Rewriting:
    """A document's edits, by their members. That of a pronoun in no chain has a negative key."""

    def __init__(self, entities: Entities, options: Options) -> None:
        self._entities, self._options = entities, options
        self._is_english = entities.members.parts_of_speech is None
        self.replaces = options.style == "replace" and self._is_english
        self.least = _least_confidence(entities, options)

    @cached_property
    def _sources(self) -> Sources:
        return Sources(self._entities, self.least or 0)

    @cached_property
    def edits(self) -> dict[int, Edit]:
        """In the order of the text."""
        entities, least = self._entities, self.least
        if least is None:
            return {}
        if self.replaces:
            return dict(_replacements(entities, self._sources))
        if not self._is_english:
            return dict(sorted(_in_any_language(entities, least), key=lambda each: each[1].start))
        # The confidence of an I or a you is not the model's, and so nor is its default.
        is_default = self._options.min_confidence is None
        of_voices = min(least, DEFAULT_CONFIDENCE) if is_default else least
        found = dict(_annotations(entities, self._sources, of_voices))
        edits = ((member, edit) for member, edit in found.items() if edit)
        return dict(sorted(edits, key=lambda each: each[1].start))

    def notes(self) -> dict[int, Edit]:
        """Every name that could be added in brackets, to pronouns and to descriptions."""
        entities, least = self._entities, self.least
        if least is None:
            return {}
        if not self._is_english:
            return dict(_in_any_language(entities, least))
        sources = self._sources
        found = [*_descriptions(entities, sources, least), *_annotations(entities, sources, least)]
        return {member: edit for member, edit in found if edit}


def _in_any_language(entities: Entities, least: float) -> Iterator[tuple[int, Edit]]:
    """Always in brackets, since a name in a pronoun's place would have to be inflected."""
    offsets, taken = entities.offsets, set[int]()
    for member, name, confidence in names_for_pronouns(entities, least):
        start, end, _ = entities.members.spans[member]
        if entities.document.words[end : end + 1] in (["'"], ["’"]) and _is_inside(offsets, end):
            end += 2  # as in "she's"
        words, source = offsets.reading(*name[:2]), Bounds(*offsets.slice(*name[:2])[:2])
        edit = _annotation(entities, start, end, words, source, confidence)
        if (
            edit
            and taken.isdisjoint(range(start, end))
            and not offsets.text.startswith(edit.replacement, edit.start)
        ):
            taken.update(range(start, end))
            if edit.text[-1] in "'’" and not offsets.text[edit.end : edit.end + 1].isspace():
                edit = replace(edit, replacement=f"{edit.replacement} ")  # as in French "l'aime"
            yield member, edit


def _is_inside(offsets: OffsetMap, word: int) -> bool:
    """There is a word on each side of it, and no space."""
    after = offsets.document.words[word + 1 : word + 2]
    is_joined = after and not (offsets.follows_a_space(word) or offsets.follows_a_space(word + 1))
    return bool(is_joined) and after[0].isalpha()


def _replacements(entities: Entities, sources: Sources) -> Iterator[tuple[int, Edit]]:
    if not sources.offered:
        return
    repetitions = Repetitions(entities, sources.are_quoted)
    for word, member, source, slot in sources.offered:
        if sources.are_quoted[word] or repetitions.would_repeat(member, source):
            continue
        if edit := _replacement(entities, word, source, slot):
            repetitions.add(member, source)
            yield member, edit


def _annotations(
    entities: Entities, sources: Sources, least: float
) -> Iterator[tuple[int, Edit | None]]:
    for word, member, source, slot in sources.offered:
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


def _descriptions(
    entities: Entities, sources: Sources, least: float
) -> Iterator[tuple[int, Edit | None]]:
    """The name follows the noun, since after a clause it would seem to be that of its last word."""
    members, offsets, tags = entities.members, entities.offsets, entities.document.tags or []
    for member, name, words in described(entities, least):
        start, end, _ = members.spans[member]
        if member in sources.cut_off or sources.slots.is_code(start):
            continue
        if members.kinds[member] == "pronoun" and sources.are_quoted[start]:
            continue
        after = members.name_of(member).end
        after += (
            after < len(tags) and not offsets.follows_a_space(after) and _clings(offsets, after)
        )
        source = Bounds(*offsets.slice(name.start, name.end)[:2])
        edit = _annotation(entities, start, after, words, source, entities.confidences[member])
        if edit and after < end and _can_change(offsets, start, end):
            _, last, text = offsets.slice(start, end)
            edit = replace(
                edit, end=last, text=text, replacement=edit.replacement + text[len(edit.text) :]
            )
        yield member, edit


def _clings(offsets: OffsetMap, word: int) -> bool:
    """As in "the firm's" and "we've"."""
    form = offsets.document.words[word]
    return form.lstrip("'’").isalpha() or (offsets.document.tags or [])[word] == "POS"


def _can_change(offsets: OffsetMap, start: int, end: int) -> bool:
    return not offsets.prose or offsets.prose.can_change(*offsets.plain_bounds(start, end))


def _bounds(entities: Entities, source: NameSource) -> Bounds:
    return Bounds(*entities.offsets.slice(source.name.start, source.name.end)[:2])


def _annotation(
    entities: Entities, word: int, after: int, words: str, source: Bounds, confidence: float | None
) -> Edit | None:
    offsets, prose, last = (
        entities.offsets,
        entities.offsets.prose,
        entities.offsets.plain_ends.item(after - 1),
    )
    if not _can_change(offsets, word, after):
        return None
    start, end, text = offsets.slice(word, after)
    note = bracketed(words, prose, last - 1) if prose else f"[{words}]"
    return Edit(start, end, text, f"{text} {note}", source, confidence)


def _replacement(entities: Entities, word: int, source: NameSource, slot: Slot) -> Edit | None:
    offsets, prose, first = (
        entities.offsets,
        entities.offsets.prose,
        entities.offsets.plain_starts.item(word),
    )
    slot = in_the_singular(offsets, word, slot) if source.is_one else slot
    if not _can_change(offsets, word, slot.end):
        return None
    if not slot.takes_a_name or _needs_an_article(entities, word, source):
        return None
    words = fitted(offsets, source.words, word, slot, source.is_one)
    replacement = escaped(words, prose, first) if prose else words
    bounds = _bounds(entities, source)
    return Edit(*offsets.slice(word, slot.end), replacement, bounds, source.confidence)


def _needs_an_article(entities: Entities, pronoun: int, source: NameSource) -> bool:
    """Or else "some of them" would become "some of farmers"."""
    before, own = entities.document.words[pronoun - 1 : pronoun + 1] if pronoun else ("", "")
    is_bare = source.name.kind == "noun" and not source.words.startswith("the ")
    return (before, own) == ("of", "them") and is_bare
