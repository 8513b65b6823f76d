"""Mention candidates, dependencies and heads from phrase structure."""

from bisect import bisect_left
from itertools import pairwise

from coref_lib.documents.document import Document, Span
from coref_lib.mentions import constituents
from coref_lib.mentions.attributes import CandidateSpan
from coref_lib.mentions.head_rules import PUNCTUATION, attach

# A noun phrase's end, the labels of its children, their starts, their heads, and its own head.
_Phrase = tuple[int, tuple[str, ...], list[int], list[int], int]


def dependencies(
    document: Document, seen: list[_Phrase] | None = None
) -> tuple[list[int], list[str]]:
    """Each word's governor and relation. The noun phrases are added to `seen`, inner ones first."""
    tags = document.tags or []
    governors, relations = [-1] * len(tags), ["root"] * len(tags)
    # The phrases and words that have no parent yet, as three stacks.
    labels: list[str] = []
    starts: list[int] = []
    heads: list[int] = []
    next_word = 0
    for label, start, end in document.constituents or ():
        while next_word < end:
            labels.append(tags[next_word])
            starts.append(next_word)
            heads.append(next_word)
            next_word += 1
        if starts[-1] == start and seen is None:  # an only child
            labels[-1] = label
            continue
        first = bisect_left(starts, start)
        children = tuple(labels[first:])
        head_child, dependents = attach(label, children)
        head = heads[first + head_child]
        for index, relation in dependents:
            word = heads[first + index]
            governors[word], relations[word] = head, relation
        if seen is not None and label == "NP":
            seen.append((end, children, starts[first:], heads[first:], head))
        labels[first], heads[first] = label, head
        del labels[first + 1 :], starts[first + 1 :], heads[first + 1 :]
    return governors, relations


def analyse(document: Document) -> tuple[list[CandidateSpan], list[int], list[str]]:
    """The noun phrases, then each word's governor and relation."""
    tags, phrases = document.tags or [], []
    seen: list[_Phrase] = []
    governors, relations = dependencies(document, seen)
    members: set[tuple[int, int]] = set()
    conjunction: dict[int, int] = {}  # it heads a coordination, apart from the first member
    for end, labels, starts, heads, head in seen:
        if _is_coordination(labels):
            conjunction[head] = heads[labels.index("CC", 1)]
        if tags[head] != "-NONE-":
            phrases.append(CandidateSpan(starts[0], end, conjunction.get(head, head)))
        if _is_apposition(labels):
            members.update(pairwise([*starts, end]))
    phrases = [p._replace(in_apposition=True) if p[:2] in members else p for p in phrases]
    return phrases, governors, relations


def _is_coordination(labels: tuple[str, ...]) -> bool:
    return "CC" in labels[1:-1] and (labels.count("NP") > 1 or labels[0][:2] == "NN")


def _is_apposition(labels: tuple[str, ...]) -> bool:
    if labels[0] != "NP" or labels.count("NP") != 2:
        return False
    return all(label == "NP" or label in PUNCTUATION for label in labels)


def possessives(document: Document) -> list[CandidateSpan]:
    return [
        CandidateSpan(w, w + 1, w) for w, tag in enumerate(document.tags or ()) if tag == "PRP$"
    ]


def names(document: Document) -> list[CandidateSpan]:
    """The named entities, each with its 's."""
    tags, found = document.tags or [], []
    for _, start, end in document.names or ():
        nouns = [word for word in range(start, end) if tags[word].startswith("NN")]
        possessive = end < len(tags) and tags[end] == "POS"
        found.append(CandidateSpan(start, end + possessive, nouns[-1] if nouns else end - 1))
    return found


def governors_of(document: Document) -> list[int] | None:
    if document.heads is None and document.constituents and document.tags:
        return constituents.dependencies(document)[0]
    return document.heads


def head_of(span: Span, governors: list[int], tags: list[str] | None) -> int:
    """The word that is governed from outside the span; of several, the first that is a noun."""
    words = range(span.start, span.end)
    roots = [word for word in words if governors[word] not in words]
    if tags is None or len(roots) == 1:
        return roots[0]
    return min(roots, key=lambda w: (tags[w] in PUNCTUATION, not tags[w].startswith(("NN", "PRP"))))
