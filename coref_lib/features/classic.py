"""The mention features of §7.2.1. A released feature set never changes; add another instead."""

from coref_lib.documents.document import Document
from coref_lib.mentions.mention import ExtractedMention

VERSION = 1
NAMES = (
    *("head", "first", "last", "preceding", "following", "length"),
    *("name_type", "gender", "number", "semantic_class", "fine_type"),
    *("relation", "governor", "ancestry"),
)


def mention_values(document: Document, mention: ExtractedMention) -> tuple[str, ...]:
    """The value of each feature in NAMES."""
    assert document.heads is not None and document.relations is not None
    words, sentence_of = document.lowered, document.sentence_of
    start, end, head = mention[:3]
    opens_sentence = start == 0 or sentence_of[start - 1] != sentence_of[start]
    closes_sentence = end == len(words) or sentence_of[end] != sentence_of[end - 1]
    governor = document.heads[head]
    return (
        " ".join(words[mention.head_start : mention.head_end]),
        words[start],
        words[end - 1],
        "" if opens_sentence else words[start - 1],
        "" if closes_sentence else words[end],
        str(end - start),
        mention.name_type,
        mention.gender,
        mention.number,
        mention.semantic_class,
        mention.fine_type,
        document.relations[head],
        "" if governor < 0 else words[governor],
        _ancestry(document, head),
    )


def _ancestry(document: Document, word: int) -> str:
    """The tags of a word's parent and grandparent, with the direction of each step."""
    assert document.heads is not None and document.tags is not None
    steps = ""
    for _ in range(2):
        governor = document.heads[word]
        if governor < 0:
            return steps + "^"
        steps += ("<" if governor < word else ">") + document.tags[governor]
        word = governor
    return steps
