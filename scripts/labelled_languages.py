"""Short model-labelled texts in languages for which we have no annotated corpus.

    python scripts/labelled_languages.py scripts/languages/de.txt    # checks a file

A language model wrote and labelled them. A line `---` parts the texts of a file.

    [words]1    a mention of entity 1. They follow OntoNotes, so none is alone in its entity
    <words>     a proper name
    {word}      a common noun
    {word/3}    a pronoun: /3 third person, /1 first or second, /d demonstrative, /r any other
    ^           before the head of the innermost mention, where that has several marked parts
"""

import re
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from coref_lib.documents.document import (
    NODE_STEP,
    Coreference,
    Document,
    Record,
    Source,
    Span,
    WordAnalysis,
)
from coref_lib.documents.offsets import OffsetMap
from coref_lib.syntax.segmentation import segmented

FILES = sorted(Path(__file__).with_name("languages").glob("*.txt"))
_MARK = re.compile(r"(\]\d+|/[31dr]\}|[\[<>{}^])")
_ANALYSES = {
    ">": WordAnalysis("_", "PROPN", "_"),
    "}": WordAnalysis("_", "NOUN", "_"),
    "/3}": WordAnalysis("_", "PRON", "Person=3"),
    "/1}": WordAnalysis("_", "PRON", "Person=1"),
    "/d}": WordAnalysis("_", "PRON", "PronType=Dem"),
    "/r}": WordAnalysis("_", "PRON", "PronType=Rel"),
}
_OTHER = WordAnalysis("_", "PART", "_")


def _unmarked(marked):
    """The text, its mentions as entity, start, end and head, and its tagged stretches."""
    text, mentions, tagged, open_ones, start = "", [], [], [], None
    for number, part in enumerate(_MARK.split(marked)):
        if not number % 2:
            text += part
        elif part == "[":
            open_ones.append((len(text), []))
        elif part in "<{" and start is None:
            start = len(text)
            if open_ones:
                open_ones[-1][1].append(start)
        elif part in _ANALYSES and start is not None:
            tagged.append((start, len(text), _ANALYSES[part]))
            start = None
        elif part == "^" and open_ones:
            open_ones[-1][1].insert(0, len(text))
        elif part[0] == "]" and open_ones:
            first, heads = open_ones.pop()
            mentions.append((part[1:], first, len(text), [*heads, first][0]))
        else:
            raise ValueError(f"{part} is out of place after: {text[-40:]}")
    if open_ones or start is not None or "]" in text:
        raise ValueError(f"a mark is not closed, or lacks its number, in: {text[:40]}")
    return text, mentions, tagged


def _record(name, marked):
    text, mentions, tagged = _unmarked(marked)
    document = segmented(Document(name, [], [], raw_text=text))
    offsets = OffsetMap(document)

    def words(start, end):
        return Span(bisect_right(offsets.ends, start), bisect_left(offsets.starts, end))

    analyses, chains, heads = [_OTHER] * len(document.words), defaultdict(list), {}
    for start, end, analysis in tagged:
        first, stop, _ = words(start, end)
        analyses[first:stop] = [analysis] * (stop - first)
    for entity, start, end, head in mentions:
        if (span := words(start, end)) not in heads:
            chains[entity].append(span)
            heads[span] = words(head, end).start * NODE_STEP
    linked = sorted(sorted(chain) for chain in chains.values() if chain[1:])
    document = replace(document, morphology=lambda: analyses)
    return Record(document, Coreference(linked, heads), Source("", "", ""))


def labelled(path):
    texts = path.read_text(encoding="utf-8").split("\n---\n")
    return [_record(f"{path.stem}-{n}", text.strip()) for n, text in enumerate(texts, 1)]


def held_out():
    """Every fourth text of each language."""
    return [record for path in FILES for record in labelled(path)[3::4]]


if __name__ == "__main__":
    for record in labelled(Path(sys.argv[1])):
        document = record.document
        print(f"{document.name}, {len(document.words)} words")
        for chain in record.coreference.chains:
            print("   ", " | ".join(OffsetMap(document).reading(*span[:2]) for span in chain))
