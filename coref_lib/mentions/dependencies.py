"""Mention candidates from Universal Dependencies: the spans that noun phrases would have."""

from coref_lib.documents.document import Document
from coref_lib.mentions.attributes import CandidateSpan

_NOMINAL_TAGS = frozenset(["NN", "NNS", "NNP", "NNPS", "PRP", "PRP$", "DT", "CD", "$"])
_PROPER_TAGS = ("NNP", "NNPS")
# A word in one of these relations is part of another's phrase and heads none of its own.
INSIDE_A_PHRASE = frozenset(
    "compound flat fixed goeswith det nummod amod advmod case mark cc".split()
)
# A predicate noun governs its whole clause; these dependents are not in its phrase.
OF_THE_CLAUSE = frozenset(
    """nsubj csubj cop aux mark advcl parataxis discourse vocative expl obl cc dislocated
    reparandum orphan list dep ccomp punct case""".split()
)
_CLOSING = {"-LRB-": "-RRB-", "``": "''"}


class DependencyTree:
    def __init__(self, document: Document) -> None:
        assert document.tags is not None and document.heads is not None
        assert document.relations is not None
        self.tags, self.governors = document.tags, document.heads
        self.relations = [relation.partition(":")[0] for relation in document.relations]
        self.children: list[list[int]] = [[] for _ in self.tags]
        for word, governor in enumerate(self.governors):
            if governor >= 0:
                self.children[governor].append(word)

    def extent(self, head: int, dependents: list[int]) -> tuple[int, int]:
        """From the first to the last word under the head and these dependents of it."""
        start = last = head
        if dependents:
            start, last = min(head, dependents[0]), max(head, dependents[-1])
            while start != head and (below := self.children[start]) and below[0] < start:
                start = below[0]
            while last != head and (below := self.children[last]) and below[-1] > last:
                last = below[-1]
        return self._without_loose_punctuation(start, last + 1, head)

    def _without_loose_punctuation(self, start: int, end: int, head: int) -> tuple[int, int]:
        tags, relations = self.tags, self.relations
        while end - 1 > head and relations[end - 1] == "punct":
            end -= 1
        while start < head and relations[start] == "punct":
            if _CLOSING.get(tags[start]) in tags[start:head]:
                break
            start += 1
        while end < len(tags) and tags[end] in _CLOSING.values():
            inside = tags[start:end]
            if sum(_CLOSING.get(tag) == tags[end] for tag in inside) <= inside.count(tags[end]):
                break
            end += 1
        return start, end

    def phrase_dependents(self, head: int) -> list[int]:
        """The dependents that belong to a noun's own phrase."""
        relations, children = self.relations, self.children[head]
        copula = next((child for child in children if relations[child] == "cop"), None)
        dependents = [
            child
            for child in children
            if relations[child] not in OF_THE_CLAUSE or self.tags[child] == "POS"
        ]
        if copula is not None:
            dependents = [child for child in dependents if (child > copula) == (head > copula)]
        return [c for c in dependents if relations[c] != "conj" or self._is_noun_phrase(c)]

    def _is_noun_phrase(self, word: int) -> bool:
        clausal = any(self.relations[child] in ("cop", "nsubj") for child in self.children[word])
        return self.tags[word] in _NOMINAL_TAGS and not clausal


def noun_phrases(document: Document) -> list[CandidateSpan]:
    tree = DependencyTree(document)
    heads = (word for word in range(len(tree.tags)) if _heads_a_phrase(tree, word))
    return [candidate for head in heads for candidate in _headed_by(tree, head)]


def _heads_a_phrase(tree: DependencyTree, word: int) -> bool:
    tag, relation = tree.tags[word], tree.relations[word]
    if relation == "compound":
        # There is no layer of names, so a proper noun before a common one stands for it.
        return tag in _PROPER_TAGS and tree.tags[tree.governors[word]] not in _PROPER_TAGS
    return tag == "PRP$" or (tag in _NOMINAL_TAGS and relation not in INSIDE_A_PHRASE)


def _headed_by(tree: DependencyTree, head: int) -> list[CandidateSpan]:
    """The head's phrase and, where it has conjuncts, the whole coordination too."""
    dependents = tree.phrase_dependents(head)
    conjunct = next((child for child in dependents if tree.relations[child] == "conj"), None)
    own = dependents if conjunct is None else [child for child in dependents if child < conjunct]
    found = [CandidateSpan(*tree.extent(head, own), head, tree.relations[head] == "appos")]
    if conjunct is not None:
        start, end = tree.extent(head, dependents)
        joints = [
            word
            for child in dependents
            if tree.relations[child] == "conj"
            for word in tree.children[child]
            if tree.relations[word] == "cc" and start <= word < end
        ]
        if joints:
            found.append(CandidateSpan(start, end, joints[0]))
    return found
