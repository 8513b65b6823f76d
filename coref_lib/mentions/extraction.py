"""From a parsed document to its mentions, by the thesis's rules and filters (§8.1.2)."""

from dataclasses import replace

from coref_lib.documents.document import Chains, Document, Span
from coref_lib.documents.treebank_notation import TreeColumn
from coref_lib.mentions import constituents, dependencies, tree_arrays
from coref_lib.mentions.attributes import NUMERIC_NAMES, CandidateSpan, Describer, ExtractedMention
from coref_lib.mentions.constituents import head_of
from coref_lib.runtime.errors import InputError, quoted
from coref_schemas.model_settings import ModelSettings

_FILLERS = frozenset(["mm", "hmm", "ahem", "um"])


def classic_mentions(
    document: Document, settings: ModelSettings, gold: Chains
) -> tuple[Document, list[ExtractedMention]]:
    """The document with its dependencies filled in, and its mentions by start, shorter first.

    `gold` is looked at only under the setting `gold_mentions`, and then only for its spans.
    """
    if not document.words:
        return with_dependencies(document), []
    _require_text_and_syntax(document)
    document, candidates = candidate_spans(document)
    if settings.gold_mentions:
        return document, _described(document, gold_spans(gold))
    # Where a name and a phrase share a span, the phrase's head is the better one.
    by_span = {candidate[:2]: candidate for candidate in reversed(candidates)}
    mentions = list(map(Describer(document).describe, by_span.values()))
    in_apposition = {candidate[:2] for candidate in candidates if candidate.in_apposition}
    return document, apply_filters(document, mentions, in_apposition)


def gold_spans(gold: Chains) -> list[Span]:
    return sorted({Span(s.start, s.end) for chain in gold for s in chain if s.start < s.end})


def with_dependencies(document: Document) -> Document:
    if not document.words:
        return replace(document, tags=[], heads=[], relations=[])
    _require_text_and_syntax(document)
    if document.constituents is None:
        return document
    if isinstance(document.constituents, TreeColumn):
        heads, relations = tree_arrays.dependencies(document.constituents, document.tags or [])
    else:
        heads, relations = constituents.dependencies(document)
    return replace(document, heads=heads, relations=relations)


def _described(document: Document, spans: list[Span]) -> list[ExtractedMention]:
    assert document.heads is not None
    describe = Describer(document).describe
    return [
        describe(CandidateSpan(*s[:2], head_of(s, document.heads, document.tags))) for s in spans
    ]


def candidate_spans(document: Document) -> tuple[Document, list[CandidateSpan]]:
    if document.constituents is None:
        return document, dependencies.noun_phrases(document) + constituents.names(document)
    phrases, heads, relations = constituents.analyse(document)
    document = replace(document, heads=heads, relations=relations)
    return document, phrases + constituents.possessives(document) + constituents.names(document)


def _require_text_and_syntax(document: Document) -> None:
    if document.words[0] == "[WORD]":
        raise InputError(
            f"{quoted(document.name)} is an OntoNotes skeleton, with [WORD] in place of its text; "
            "fill in the words with skeleton2conll.sh"
        )
    if document.syntax is None:
        raise InputError(
            f"{quoted(document.name)} has no syntax; finding mentions needs part-of-speech tags "
            "with parse trees (CoNLL-2012) or dependencies (CoNLL-U)"
        )


def apply_filters(
    document: Document, mentions: list[ExtractedMention], in_apposition: set[tuple[int, int]]
) -> list[ExtractedMention]:
    return [
        mention
        for mention in _widest_for_each_head(mentions)
        if (mention.kind == "pronoun" or mention[:2] not in in_apposition)  # filter 3
        and not _never_corefers(document, mention)
    ]


def _widest_for_each_head(mentions: list[ExtractedMention]) -> list[ExtractedMention]:
    """Filters 1 and 2: of heads that end on one word, the longest stays, in its largest span."""
    by_size = sorted(mentions, key=lambda m: (-m.head_start, m.end - m.start, m.start))
    return sorted({mention.head_end: mention for mention in by_size}.values())


def _never_corefers(document: Document, mention: ExtractedMention) -> bool:
    """Filters 4 to 8: adjectives, fillers, nationalities, amounts, pleonastic "it" and "you"."""
    assert document.tags is not None
    if document.tags[mention.head] == "JJ" or mention.name_type in NUMERIC_NAMES:
        return True
    if mention.end - mention.start > 1:
        return False
    words, at = document.lowered, mention.start
    return (
        words[at] in _FILLERS
        or document.words[at] in ("US", "U.S.")
        or (words[at] == "it" and "that" in words[at + 2 : at + 4])
        or (words[at] == "you" and words[at + 1 : at + 2] == ["know"])
    )
