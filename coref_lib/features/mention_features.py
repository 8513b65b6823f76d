"""What the extended features know of each mention by itself, and of who says it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document
from coref_lib.documents.offsets import paragraph_of_each_word
from coref_lib.features import layout
from coref_lib.features.layout import AGREEMENT_GROUPS, FIRST_PRONOUN, MENTION_FEATURES, ROW
from coref_lib.mentions import vocabulary as v
from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.columns import NONE, Text, past_asides
from coref_lib.mentions.head_words import COORDINATION, VERB, child_that, numbered, proper_run
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernels import bincount, kernel, kernel_inner

VOICE = np.dtype([(name, np.int32) for name in ("turn", "addressee", "quote", "quoted")])
_LONGEST_QUOTE = 300  # words; an opening mark that is never closed must not swallow the text
_REACH = 12  # words from a quotation to the verb that reports it
_SHORT_PARAGRAPH = 35  # words
_BY_PARAGRAPH = 3  # the first value of `dialogue` that speakers do not give
NAME, DEFINITE, INDEFINITE, DEMONSTRATIVE, OTHER, _I, _YOU, HE, SHE, IT, _WE, THEY = range(
    len(FINE_TYPES)
)
DEICTIC = _I, _YOU, _WE  # whom these mean depends on who says them
NUMBERS = ("unknown", "singular", "plural")
SINGULAR, PLURAL = 1, 2
_THE, _THIS, _OWNED, _BARE, _COUNTED = map(v.number_of, ("the", "this", "owned", "bare", "counted"))
_PERSON = v.number_of("PERSON")
_NUMERIC = tuple(map(v.number_of, "DATE TIME QUANTITY CARDINAL ORDINAL MONEY PERCENT".split()))
_OF_PRONOUN = (v.PERSON, v.PERSON, v.MALE, v.FEMALE, v.OBJECT, v.PERSON, v.NO_CLASS)
_NUMBER_OF_PRONOUN = (SINGULAR, 0, SINGULAR, SINGULAR, SINGULAR, PLURAL, PLURAL)
# By class, the bits of `agreement` for gender and for semantic class; see layout.py.
_GENDER_BITS, _CLASS_BITS = (0b111, 0b1, 0b10, 0b11, 0b100, 0b100), (7, 1, 1, 1, 4, 2)
Row = Any


@kernel_inner
def _reporter(text: Text, voices: NDArray[Any], start: int, end: int) -> int:
    """The subject of the nearest verb of saying outside the quotation."""
    for distance in range(_REACH):
        for word, edge in ((end + distance, end - 1), (start - 1 - distance, start)):
            if not (0 <= word < len(voices) and text.words[word].reports) or voices[word].quote:
                continue
            if word > end + 3 and text.places[word].sentence != text.places[edge].sentence:
                continue
            child, after = text.places[word].first_child, NONE
            while child != NONE:
                if text.relations[child].is_subject:
                    return child
                if child > word and after == NONE and text.tags[child].is_proper:
                    after = child
                child = text.places[child].next_sibling
            if after != NONE:
                return after
    return NONE


@kernel
def find_voices(text: Text) -> NDArray[Any]:
    """A quotation is numbered by its opening mark, from 1, and `quoted` is its speaker's word."""
    count = len(text.words)
    voices = np.zeros(count, VOICE)
    turn = addressee = quote = 0
    for word in range(count):
        if word and text.places[word].speaker != text.places[word - 1].speaker:
            turn, addressee, quote = turn + 1, text.places[word - 1].speaker, 0
        if text.tags[word].quote > 0:
            quote = word + 1
        voices[word].turn, voices[word].addressee = turn, addressee
        voices[word].quote, voices[word].quoted = quote, NONE
        if text.tags[word].quote < 0 or word - quote > _LONGEST_QUOTE:
            quote = 0
    start = 0
    for end in range(1, count + 1):
        if end == count or voices[end].quote != voices[start].quote:
            if voices[start].quote:
                speaker = _reporter(text, voices, start, end)
                for word in range(start, end):
                    voices[word].quoted = speaker
            start = end
    return voices


def take_paragraphs_as_turns(
    document: Document, rows: NDArray[Any], attributes: NDArray[Any]
) -> None:
    """Raw text names no speakers, but short paragraphs full of "I" and "you" are a dialogue."""
    paragraphs = paragraph_of_each_word(document)
    attributes["turn"] = turns = paragraphs[rows["head_word"]]
    count = paragraphs[-1] + 1 if len(paragraphs) else 0
    personal = {*turns[(rows["type"] == _I) | (rows["type"] == _YOU)].tolist()}
    are_short = len(document.words) < _SHORT_PARAGRAPH * count
    attributes["dialogue"] = _BY_PARAGRAPH + int(2 * len(personal) > count) + 2 * are_short


@kernel_inner
def binned(count: int) -> int:
    """0 to 4, then 5-7, 8-15, 16-31, 32-63 and more."""
    return count if count < 5 else 5 + (count > 7) + (count > 15) + (count > 31) + (count > 63)


@kernel_inner
def _mixed(digest: int, value: int) -> int:
    return (digest * 1000003 + value) & 0x7FFFFFFF


@kernel_inner
def _note_kind(text: Text, row: Row, it: Row) -> None:
    """Its type, class and number, and the words of its head."""
    head = row.head_word
    word, tag, first = text.words[head], text.tags[head], text.words[row.start]
    row.head_start, row.head_end, it.name_type = head, head + 1, text.places[head].name_type
    it.determiner = first.determiner or (_COUNTED if text.tags[row.start].is_number else _BARE)
    for owner in range(row.start, head):
        if text.relations[owner].is_owner and text.places[owner].governor == head:
            it.determiner = _OWNED
    it.number = PLURAL if tag.is_plural else SINGULAR * tag.is_noun
    row.type = DEFINITE if it.determiner in (_THE, _THIS, _OWNED) else INDEFINITE
    if it.source == VERB:
        row.type = OTHER
    elif tag.is_pronoun and it.source != COORDINATION:
        row.type, it.determiner = word.pronoun, word.form
        if word.pronoun >= FIRST_PRONOUN:
            it.noun_class = _OF_PRONOUN[word.pronoun - FIRST_PRONOUN]
            it.number = _NUMBER_OF_PRONOUN[word.pronoun - FIRST_PRONOUN]
    elif tag.is_determiner and word.determiner == _THIS:
        row.type, it.determiner = DEMONSTRATIVE, word.form
        it.number = PLURAL if word.is_plural_determiner else SINGULAR
    elif tag.is_proper or (it.name_type and not tag.is_noun):
        _note_name(text, row, it)
    else:
        it.noun_class, it.field = word.noun_class, word.field
        it.sense, it.parent, it.grandparent = word.sense, word.parent, word.grandparent
    if it.source == COORDINATION:
        row.type, it.number, it.determiner = DEFINITE, PLURAL, COORDINATION


@kernel_inner
def _note_name(text: Text, row: Row, it: Row) -> None:
    start, end = proper_run(text, row.head_word)
    row.type, row.head_start, row.head_end = NAME, max(start, row.start), min(end, row.end)
    gender = v.NO_CLASS
    for word in range(row.head_end - 1, row.head_start - 1, -1):
        gender = text.words[word].name_gender or gender
        row.letters = text.words[word].letters if row.letters == NONE else -3 - row.start
    last = text.words[row.head_end - 1]
    it.field, it.sense, it.parent = last.field, last.sense, last.parent
    it.noun_class = gender or (v.PERSON if it.name_type == _PERSON else v.NO_CLASS)
    row.name_class = layout.UNTYPED
    if it.name_type in _NUMERIC:
        row.name_class, it.noun_class = layout.NO_ALIAS, v.NUMERIC
    elif it.name_type and it.name_type != _PERSON:
        it.noun_class = v.OBJECT
    initials = capitals = 0
    for word in range(row.start, row.end):
        if text.words[word].initial:
            initials = (initials * 131 + text.words[word].initial) & 0x7FFFFFFF
            capitals += 1
    row.initials = initials if capitals > 1 else -2


@kernel_inner
def _note_words(text: Text, row: Row, it: Row) -> None:
    """Digests and sketches of its words, for matching."""
    words, tags = text.words, text.tags
    last = row.end - 1 - (row.end - 1 > row.head_word and tags[row.end - 1].is_possessive)
    for word in range(row.start, last + 1):
        bit, tag = np.uint64(1) << np.uint64(words[word].form & 63), tags[word]
        row.word_bits |= bit
        row.string = _mixed(row.string, words[word].form)
        if row.head_start <= word < row.head_end:
            row.head_bits |= bit
            row.head = _mixed(row.head, words[word].form)
        elif not (tag.is_determiner or tag.is_preposition or tag.is_possessive):
            row.modifier_bits |= bit
        if tag.is_noun or tag.is_adjective or tag.is_number or tag.is_verb or tag.is_pronoun:
            if word < row.head_end:
                it.core = _mixed(it.core, words[word].form)
            if not row.head_start <= word < row.head_end:
                it.numbers = _mixed(it.numbers, words[word].form) if tag.is_number else it.numbers
                it.names = _mixed(it.names, words[word].form) if tag.is_proper else it.names
                it.modifiers |= 1 if word < row.head_start else 2
    head = words[row.head_end - 1]
    it.head, it.stem = head.form, head.stem
    it.lemma = head.singular if tags[row.head_end - 1].is_plural else head.form
    if it.source == COORDINATION:
        row.head = it.lemma = it.core = row.string
    it.first, it.last = words[row.start].form, words[row.end - 1].form
    it.first_tag, it.head_tag = tags[row.start].name, tags[row.head_word].name
    it.shape, it.is_reflexive = head.shape, head.is_reflexive
    it.length = binned(row.end - row.start)


@kernel_inner
def _note_context(text: Text, row: Row, it: Row) -> None:
    words, tags, places, head = text.words, text.tags, text.places, row.head_word
    before, after = past_asides(text, row.start - 1, -1), past_asides(text, row.end, 1)
    if before >= 0 and places[before].sentence == row.sentence:
        it.before, it.before_tag = words[before].form, tags[before].name
    if after < len(words) and places[after].sentence == row.sentence:
        it.after, it.after_tag = words[after].form, tags[after].name
        after = past_asides(text, after + 1, 1)
        if after < len(words):
            it.after_next, it.after_next_tag = words[after].form, tags[after].name
    relation, governor = text.relations[head], places[head].governor
    it.role, it.governor_at, it.is_apposition = relation.name, governor, relation.is_apposition
    it.function = relation.is_subject + 2 * relation.is_object + 3 * relation.is_owner
    it.subject_at = child_that(text, head, False)
    it.is_predicate = child_that(text, head, True) != NONE
    if governor == NONE:
        return
    it.governor, it.governor_tag = words[governor].form, tags[governor].name
    it.governor_role = text.relations[governor].name
    it.domain_start, it.domain_end = places[governor].start, places[governor].end
    if words[governor].is_be and relation.is_object:
        it.is_predicate, it.subject_at = True, child_that(text, governor, False)
    # What follows the verb tells "it is clear that" from "it is red".
    child = places[governor].first_child
    while child != NONE:
        if child > max(head, governor) and text.relations[child].is_clause:
            it.clause = (
                words[places[child].start].form if not tags[places[child].start].is_noun else 1
            )
        child = places[child].next_sibling
    while governor != NONE and it.depth < 5:
        it.depth, governor = it.depth + 1, places[governor].governor


@kernel
def _note_recurrence(rows: NDArray[Any], attributes: NDArray[Any]) -> None:
    """How often its head and its words occur before and after it."""
    count = len(rows)
    lemmas = numbered(attributes["lemma"].astype(np.int64))
    cores = numbered(attributes["core"].astype(np.int64))
    heads_left, cores_left = bincount(lemmas), bincount(cores)
    heads_seen = np.zeros(count, np.int64)
    cores_seen = np.zeros(count, np.int64)
    latest = lemmas.copy()
    known = np.zeros(count, np.int64)
    for mention in range(count):  # "Curie" is what "Marie Curie" is
        if rows[mention].type == NAME and attributes[mention].noun_class in (v.MALE, v.FEMALE):
            known[lemmas[mention]] = known[lemmas[mention]] or attributes[mention].noun_class
    for mention in range(count):
        it, lemma, core = attributes[mention], lemmas[mention], cores[mention]
        if rows[mention].type == NAME and it.noun_class not in (v.MALE, v.FEMALE):
            it.noun_class = known[lemma] or it.noun_class
        heads_left[lemma] -= 1
        cores_left[core] -= 1
        it.occurrence, it.head_before = heads_seen[lemma], min(binned(heads_seen[lemma]), 6)
        it.head_after = min(binned(heads_left[lemma]), 6)
        it.core_before, it.core_after = min(cores_seen[core], 2), min(cores_left[core], 2)
        if heads_seen[lemma]:
            it.head_gap = 1 + binned(rows[mention].sentence - rows[latest[lemma]].sentence)
        heads_seen[lemma] += 1
        cores_seen[core] += 1
        latest[lemma] = mention


@kernel_inner
def _note_agreement(rows: NDArray[Any], attributes: NDArray[Any]) -> None:
    """Its agreement bits, and how many mentions before it would suit each pronoun."""
    he = she = it_ = they = 0
    for mention in range(len(rows)):
        row, it = rows[mention], attributes[mention]
        gender = 0b1000 if it.number == PLURAL else _GENDER_BITS[it.noun_class]
        number = it.number << 4 if it.number else AGREEMENT_GROUPS[1]
        row.agreement = gender | number | _CLASS_BITS[it.noun_class] << 6
        it.for_he, it.for_she, it.for_it, it.for_they = he, she, it_, they
        if row.type not in (_I, _YOU, _WE, OTHER):
            he += it.number != PLURAL and it.noun_class in (v.MALE, v.PERSON)
            she += it.number != PLURAL and it.noun_class in (v.FEMALE, v.PERSON)
            it_ += it.number != PLURAL and it.noun_class not in (v.MALE, v.FEMALE, v.PERSON)
            they += it.number == PLURAL


@kernel
def describe(text: Text, candidates: Integers) -> tuple[NDArray[Any], NDArray[Any]]:
    """A ROW and MENTION_FEATURES for each candidate; these come in order."""
    count = len(candidates)
    rows = np.zeros(count, ROW)
    attributes = np.zeros(count, MENTION_FEATURES)
    voices = find_voices(text)
    for mention in range(count):
        row, it, head = rows[mention], attributes[mention], candidates[mention, 2]
        row.start, row.end, row.head_word = candidates[mention, 0], candidates[mention, 1], head
        row.sentence, row.speaker = text.places[head].sentence, text.places[head].speaker
        row.letters, row.initials = NONE, -2
        it.source, it.syntax = candidates[mention, 3], text.syntax
        _note_kind(text, row, it)
        _note_words(text, row, it)
        _note_context(text, row, it)
        voice = voices[head]
        it.turn, it.addressee, it.quote = voice.turn, voice.addressee, voice.quote
        it.quoted_at, it.in_quote = voice.quoted, voice.quote > 0
        it.quoted = text.words[voice.quoted].form if voice.quoted != NONE else 0
        if row.type in DEICTIC:
            addressee = it.addressee * (row.type == _YOU)
            it.core = _mixed(_mixed(row.speaker + it.in_quote, addressee), row.type)
        it.dialogue = (row.speaker != 0) + (voices[-1].turn > 3)
        it.position = binned(row.sentence)
        if mention and rows[mention - 1].sentence == row.sentence:
            it.in_sentence = min(attributes[mention - 1].in_sentence + 1, 3)
    if count:
        _note_recurrence(rows, attributes)
    _note_agreement(rows, attributes)
    return rows, attributes
