"""The eight filters of §8.1.2."""

from coref_lib.documents.document import Document
from coref_lib.mentions.attributes import NUMERIC_NAMES
from coref_lib.mentions.mention import ExtractedMention

_FILLERS = frozenset(["mm", "hmm", "ahem", "um"])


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
