"""A document's words for the universal features: from lemmas, UPOS and FEATS, with no word list."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from coref_lib.documents.batches import Tally
from coref_lib.documents.document import Document, WordAnalysis
from coref_lib.mentions import vocabulary as v
from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.columns import Text, text_of
from coref_lib.mentions.tags import (
    OF_CATEGORY,
    OF_VERB_FORM,
    PENN_NAMES,
    feats_of,
    is_pronoun,
    penn_tag,
)
from coref_lib.runtime.errors import InputError, quoted

_CLOSING_MARKS = {'"': '"', "“": "”", "”": "”", "„": "“”", "«": "»", "»": "«»", "「": "」"}
_AS_LEARNED = {"WP": "PRP", "WP$": "PRP$", "_": "FW"}
_LONGEST_QUOTE = 300  # words
_TOO_MANY_TO_BE_BARE = 15  # words
_CLASS_OF_GENDER = {"Masc": v.MALE, "Fem": v.FEMALE, "Neut": v.OBJECT, "Com": v.PERSON}
_PRONOUN_OF_GENDER = {"Fem": "she", "Neut": "it"}
_DETERMINERS = {"Dem": "this", "Tot": "all", "Ind": "some", "Neg": "each"}


def _pronoun(feats: dict[str, str]) -> str:
    """By the name of the English one with the same person, number and gender."""
    person, is_plural = feats.get("Person"), feats.get("Number") == "Plur"
    if feats.get("PronType", "Prs") not in ("Prs", "Emp"):
        return "other"
    if person in ("1", "2"):
        return "you" if person == "2" else "we" if is_plural else "i"
    return "they" if is_plural else _PRONOUN_OF_GENDER.get(feats.get("Gender", ""), "he")


def _forms(word: str, lemma: str, tag: str, feats: dict[str, str]) -> tuple[str, str]:
    """Its form and its lemma. A noun matches itself in any case, but not in the other number."""
    lemma = (word if lemma == "_" or is_pronoun(tag, feats) else lemma).lower()
    is_plural = tag in ("NOUN", "PROPN") and feats.get("Number") == "Plur"
    return lemma + " (plural)" * is_plural, lemma


def _describe(entry: str) -> dict[str, int]:
    word, lemma, tag, features = entry.rsplit("\t", 3) if entry else ("", "", "", "")
    feats = feats_of(features)
    form, lemma = _forms(word, lemma, tag, feats)
    determiner = {"Def": "the", "Ind": "a"}.get(feats.get("Definite", ""), "")
    if not determiner and tag in ("DET", "PRON"):
        determiner = _DETERMINERS.get(feats.get("PronType", ""), "")
    gender = _CLASS_OF_GENDER.get(feats.get("Gender", ""), v.NO_CLASS)
    agreeing = (feats.get(name, "") for name in ("Gender", "Number", "Animacy", "NounClass"))
    return dict.fromkeys(v.WORDS.dtype.names or (), 0) | {
        "form": v.number_of(form),
        "singular": v.number_of(lemma),
        "stem": v.number_of(lemma[:5]),
        "letters": v.spell(lemma.replace(".", "")),
        "initial": ord(word.lower()[0]) if word[:1].isupper() and tag != "DET" else 0,
        "shape": v.shape_of(word),
        "pronoun": FINE_TYPES.index(_pronoun(feats) if is_pronoun(tag, feats) else "other"),
        "is_reflexive": "Reflex" in feats,
        "determiner": v.number_of(determiner),
        "is_plural_determiner": feats.get("Number") == "Plur",
        "noun_class": gender,
        "name_gender": gender,
        "field": v.number_of("|".join(agreeing)),
        "parent": v.number_of(features),
        "is_be": tag == "AUX",
    }


_ENTRIES = v.Table(_describe)


def _quotation_marks(words: list[str]) -> Iterator[tuple[int, str]]:
    """A mark that opens in one language closes in another, so each is known by the one before."""
    closing, opened = "", 0
    for at, word in enumerate(words):
        if len(word) == 1 and word in closing and at - opened <= _LONGEST_QUOTE:
            closing = ""
            yield at, "''"
        elif word in _CLOSING_MARKS:
            closing, opened = _CLOSING_MARKS[word], at
            yield at, "``"


def _analyses(document: Document) -> list[WordAnalysis]:
    analyses = document.morphology() if document.morphology else []
    if document.words and not any(analysis.tag in PENN_NAMES for analysis in analyses):
        raise InputError(
            f"{quoted(document.id)} has no UPOS and FEATS, which the universal features need; give "
            "CoNLL-U that has them, or text with the --parser that was trained with this model"
        )
    return analyses


def about_bare_words(documents: Iterable[Document]) -> Tally:
    for document in documents:
        analyses = document.morphology() if document.morphology else []
        if len(analyses) >= _TOO_MANY_TO_BE_BARE and all(it.features == "_" for it in analyses):
            cause = "so the universal features know no gender, number or person there"
            return Tally(warnings=[f"some documents have no FEATS, {cause}"])
    return Tally()


def universal_text(document: Document) -> Text:
    analyses, given = _analyses(document), document.relations or []
    found = (
        penn_tag(w, *it[1:], r) for w, it, r in zip(document.words, analyses, given, strict=True)
    )
    tags = [_AS_LEARNED.get(tag, tag) for tag in found]
    for at, tag in _quotation_marks(document.words):
        tags[at] = tag
    relations = [
        "nmod:poss" if tag == "PRP$" and relation.startswith(("det", "nmod")) else relation
        for tag, relation in zip(tags, given, strict=True)
    ]
    entries = ["\t".join((word, *it)) for word, it in zip(document.words, analyses, strict=True)]
    seen = replace(document, words=entries, tags=tags, relations=relations, names=None, parser=None)
    text = text_of(seen, _ENTRIES)
    # A verb with a clause for its object stands in for a verb of saying.
    governors = text.places["governor"][[relation == "ccomp" for relation in relations]]
    text.words["reports"][governors[governors >= 0]] = True
    return text


def spellings(document: Document) -> dict[int, str]:
    """The strings behind the numbers that `vocabulary.spellings` does not know."""
    pairs = zip(document.words, _analyses(document), strict=True)
    forms = {form for word, it in pairs for form in _forms(word, *it[:2], feats_of(it.features))}
    tags = *PENN_NAMES.values(), *OF_VERB_FORM.values(), *OF_CATEGORY.values()
    more = "PRP$", "NNS", "NNPS", "POS", ",", "``", "''", "nmod:poss"
    return {v.number_of(string): string for string in (*forms, *tags, *more) if string}
