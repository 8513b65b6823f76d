"""Any syntax, or none, as the whole trees that CoNLL-U demands."""

from typing import NamedTuple

from coref_lib.documents.document import Document
from coref_lib.formats.tags import universal_tag
from coref_lib.mentions import constituents

_UNIVERSAL = frozenset(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum vocative xcomp""".split()
)
_STAND_INS = {"root", "dep", "_"}


class Trees(NamedTuple):
    tags: list[str]
    heads: list[int]  # -1 for the one root of each sentence
    relations: list[str]


def trees_of(document: Document) -> Trees:
    """Without syntax, a sentence's first word governs the rest as `dep`, which says nothing."""
    count = len(document.words)
    heads, relations = document.heads or [-1] * count, document.relations or ["dep"] * count
    if document.heads is None and document.constituents and document.tags:
        heads, relations = constituents.dependencies(document)
    heads = list(heads)
    relations = [each if each.partition(":")[0] in _UNIVERSAL else "dep" for each in relations]
    for start, end in document.sentences:
        root, *others = (word for word in range(start, end) if not start <= heads[word] < end)
        heads[root], relations[root] = -1, "root"
        for word in others:
            heads[word] = root
    tags = map(universal_tag, document.tags or [""] * count, document.lowered, relations)
    return Trees(list(tags), heads, relations)


def are_stand_ins(relations: list[str], universal_tags: list[str]) -> bool:
    """Whether a file's trees only fill their columns, so that the text is still to be parsed."""
    if not _STAND_INS.issuperset(relations):
        return False
    return "dep" in relations or "root" not in relations or {*universal_tags} == {"X"}
