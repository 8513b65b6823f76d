"""Dependencies and mention candidates from constituents, by head rules after Collins (1999).

Ours differ in two ways. A possessive 's is never a head. Content words head their prepositions,
auxiliaries and complementisers, as in Universal Dependencies, so that a feature means the same
whichever kind of syntax the input has.
"""

from bisect import bisect_left
from functools import lru_cache
from itertools import pairwise

from coref_lib.documents.document import Document, Span
from coref_lib.mentions.attributes import CandidateSpan
from coref_lib.mentions.tags import PUNCTUATION

NOUN_PHRASES = frozenset(["NP", "NML", "NX", "NAC"])
_CLAUSES = frozenset(["S", "SINV", "SQ", "SBAR", "SBARQ"])
_NOUN_TAGS = frozenset(["NN", "NNP", "NNPS", "NNS", "NX", "NML", "JJR"])

RELATIONS = (
    *("root", "punct", "nmod:poss", "conj", "compound", "appos", "nmod", "det", "case", "amod"),
    *("nsubj", "obj", "dep", "advcl", "ccomp", "obl", "cc"),
)

_LEFT, _RIGHT = 1, -1
# From which side to search, and the labels to look for, best first.
_RULES = {
    "ADJP": (_LEFT, "NNS QP NN $ JJ VBN VBG ADJP JJR JJS ADVP NP DT FW RBR RBS SBAR RB"),
    "ADVP": (_RIGHT, "RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN"),
    "CONJP": (_RIGHT, "CC RB IN"),
    "FRAG": (_LEFT, "VP NP S SBAR ADJP PP"),
    "PP": (_LEFT, "NP S SBAR PP ADJP ADVP IN TO VBG VBN RP FW"),
    "PRN": (_LEFT, "S VP NP PP"),
    "PRT": (_RIGHT, "RP"),
    "QP": (_LEFT, "$ NNS NN CD JJ RB DT IN JJR JJS"),
    "RRC": (_RIGHT, "VP NP ADVP ADJP PP"),
    "S": (_LEFT, "VP S SBAR ADJP UCP NP TO IN"),
    "SBAR": (_LEFT, "S SQ SINV SBAR FRAG WHNP WHPP WHADVP WHADJP IN DT"),
    "SBARQ": (_LEFT, "SQ S SINV SBARQ FRAG"),
    "SINV": (_LEFT, "VP VBZ VBD VBP VB MD S SINV ADJP NP"),
    "SQ": (_LEFT, "VP VBZ VBD VBP VB MD SQ"),
    "VP": (_LEFT, "VP VBD VBN VBZ VB VBG VBP MD TO ADJP NN NNS NP"),
    "WHADJP": (_LEFT, "CC WRB JJ ADJP"),
    "WHADVP": (_RIGHT, "CC WRB"),
    "WHNP": (_LEFT, "NN NNS WDT WP WP$ WHADJP WHPP WHNP"),
    "WHPP": (_LEFT, "WHNP IN TO FW"),
}
_NOUN_RULES = (
    (_RIGHT, _NOUN_TAGS),
    (_LEFT, {"NP"}),
    (_RIGHT, {"$", "ADJP", "PRN"}),
    (_RIGHT, {"CD"}),
    (_RIGHT, {"JJ", "JJS", "RB", "QP"}),
    (_LEFT, {"PRP", "DT"}),
)
# A noun phrase's end, the labels of its children, their starts, their heads, and its own head.
_Phrase = tuple[int, tuple[str, ...], list[int], list[int], int]


def _head_child(parent: str, children: tuple[str, ...]) -> int:
    if parent in NOUN_PHRASES:
        searches, fallback = list(_NOUN_RULES), _RIGHT
    else:
        fallback, labels = _RULES.get(parent, (_LEFT, ""))
        searches = [(fallback, {label}) for label in labels.split()]
    searches.append((fallback, set(children) - PUNCTUATION - {"POS"}))
    found = (
        index
        for side, wanted in searches
        for index in range(len(children))[::side]
        if children[index] in wanted
    )
    return next(found, 0)


def _relation(parent: str, child: str, before_head: bool, siblings: tuple[str, ...]) -> str:
    if child in PUNCTUATION:
        return "punct"
    if parent in NOUN_PHRASES:
        if child == "PRP$" or (child == "NP" and before_head):
            return "nmod:poss"
        if "CC" in siblings and (child == "NP" or child in _NOUN_TAGS):
            return "conj"
        if child in _NOUN_TAGS:
            return "compound"
        return {"NP": "appos", "PP": "nmod", "DT": "det", "POS": "case"}.get(child, "amod")
    if child == "NP":
        return "nsubj" if parent in _CLAUSES else "obj" if parent == "VP" else "dep"
    if child in _CLAUSES:
        return "advcl" if before_head else "ccomp"
    return {"PP": "obl", "IN": "case", "CC": "cc", "VP": "conj"}.get(child, "dep")


@lru_cache(maxsize=1 << 16)
def attach(parent: str, children: tuple[str, ...]) -> tuple[int, list[tuple[int, str]]]:
    """Which child is the head, and each other child's relation to it."""
    head = _head_child(parent, children)
    return head, [
        (index, _relation(parent, child, index < head, children))
        for index, child in enumerate(children)
        if index != head
    ]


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
        return dependencies(document)[0]
    return document.heads


def head_of(span: Span, governors: list[int], tags: list[str] | None) -> int:
    """The word that is governed from outside the span; of several, the first that is a noun."""
    words = range(span.start, span.end)
    roots = [word for word in words if governors[word] not in words]
    if tags is None or len(roots) == 1:
        return roots[0]
    return min(roots, key=lambda w: (tags[w] in PUNCTUATION, not tags[w].startswith(("NN", "PRP"))))
