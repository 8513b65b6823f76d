"""Mention candidates and dependencies from phrase structure."""

from coref_lib.document import Document
from coref_lib.mentions.head_rules import PUNCTUATION, attach
from coref_lib.mentions.mention import Candidate

# A label, a start, an end, the head word, and the head word as a mention has it: the two differ
# in a coordination, whose conjunction keeps it apart from its first member.
_Node = tuple[str, int, int, int, int]


def analyse(document: Document) -> tuple[list[Candidate], list[int], list[str]]:
    """The noun phrases, then each word's governor and relation."""
    tags = document.tags
    assert tags is not None
    governors, relations = [-1] * len(tags), ["root"] * len(tags)
    phrases = []
    members: set[tuple[int, int]] = set()
    finished: list[_Node] = []
    next_word = 0
    for label, start, end in document.constituents or ():
        while next_word < end:
            finished.append((tags[next_word], next_word, next_word + 1, next_word, next_word))
            next_word += 1
        first = len(finished) - 1
        while finished[first][1] > start:
            first -= 1
        children = finished[first:]
        labels = tuple([child[0] for child in children])
        head_child, dependents = attach(label, labels)
        _, _, _, head, mention_head = children[head_child]
        for index, relation in dependents:
            word = children[index][3]
            governors[word], relations[word] = head, relation
        if label == "NP":
            if _is_coordination(labels):
                mention_head = children[labels.index("CC", 1)][3]
            if tags[head] != "-NONE-":
                phrases.append(Candidate(start, end, mention_head))
            if _is_apposition(labels):
                members.update(child[1:3] for child in children)
        finished[first:] = [(label, start, end, head, mention_head)]
    phrases = [p._replace(in_apposition=True) if p[:2] in members else p for p in phrases]
    return phrases, governors, relations


def _is_coordination(labels: tuple[str, ...]) -> bool:
    return "CC" in labels[1:-1] and (labels.count("NP") > 1 or labels[0][:2] == "NN")


def _is_apposition(labels: tuple[str, ...]) -> bool:
    if labels[0] != "NP" or labels.count("NP") != 2:
        return False
    return all(label == "NP" or label in PUNCTUATION for label in labels)


def possessives(document: Document) -> list[Candidate]:
    return [Candidate(w, w + 1, w) for w, tag in enumerate(document.tags or ()) if tag == "PRP$"]


def names(document: Document) -> list[Candidate]:
    """The named entities, each with its 's."""
    tags, found = document.tags or [], []
    for _, start, end in document.names or ():
        nouns = [word for word in range(start, end) if tags[word].startswith("NN")]
        possessive = end < len(tags) and tags[end] == "POS"
        found.append(Candidate(start, end + possessive, nouns[-1] if nouns else end - 1))
    return found
