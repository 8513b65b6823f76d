"""A document from another format as CoNLL-U that the validator of Universal Dependencies passes."""

import re
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from unicodedata import combining, normalize
from urllib.parse import quote

from coref_lib.documents.document import (
    NODE_STEP,
    Chains,
    Coreference,
    Document,
    Record,
    Span,
    WordAnalysis,
)
from coref_lib.documents.offsets import OffsetMap
from coref_lib.formats.annotated import corefud
from coref_lib.formats.annotated.conllu import GIVEN_FORM
from coref_lib.formats.output.rows import short_id
from coref_lib.mentions import constituents
from coref_lib.mentions.constituents import head_of
from coref_lib.mentions.tags import universal_tag

_UNIVERSAL = frozenset(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum vocative xcomp""".split()
)
_composed = partial(normalize, "NFC")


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


def _one_line(text: str) -> str:
    return _composed(" ".join(text.split()))


def by_attribute(document: Document, chains: Chains) -> dict[str, Chains]:
    """CorefUD allows no span twice, and none across sentences. Other tools skip the second kind."""
    allowed: Chains = [[] for _ in chains]
    others: Chains = [[] for _ in chains]
    seen: set[Span] = set()
    for number, chain in enumerate(chains):
        for span in chain:
            is_inside = document.sentence_of[span.start] == document.sentence_of[span.end - 1]
            (allowed if is_inside and span not in seen else others)[number].append(span)
            seen.add(span)
    return {corefud.ENTITY: allowed, corefud.OVERFLOW: others}


def _with_heads(document: Document, coreference: Coreference, trees: Trees) -> Coreference:
    if document.syntax is None:
        return coreference
    spans = (span for chain in coreference.chains for span in chain)
    heads = {span: head_of(span, trees.heads, document.tags) * NODE_STEP for span in spans}
    return replace(coreference, heads=heads | coreference.heads)


def _attributes(record: Record, forms: list[str], trees: Trees) -> list[list[str]]:
    """The MISC column of each word."""
    document, attributes = record.document, [list[str]() for _ in forms]
    coreference = _with_heads(document, record.coreference, trees)
    nodes = list(range(0, len(forms) * NODE_STEP, NODE_STEP))
    for name, chains in by_attribute(document, coreference.chains).items():
        for word, cell in corefud.entity_cells(replace(coreference, chains=chains), nodes).items():
            attributes[word].append(f"{name}={cell}")
    for word, (given, form) in enumerate(zip(document.words, forms, strict=True)):
        if given != form and given and not re.search(r"[\t\r\n]", given):
            attributes[word].append(f"{GIVEN_FORM}={quote(given, safe='')}")
    return attributes


def _joined_to_the_next(document: Document, forms: list[str]) -> set[int]:
    if not (offsets := OffsetMap(document)).is_exact:
        return set()
    later = (word for word in range(len(forms)) if word not in offsets.sentence_starts)
    return {w - 1 for w in later if not (offsets.follows_a_space(w) or combining(forms[w][0]))}


def _form(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word
    return _composed(re.sub(r"\s{2,}", " ", re.sub(r"[\t\r\n]", "_", word)).strip()) or "_"


def _analyses(document: Document, trees: Trees) -> list[WordAnalysis]:
    if document.morphology:  # from a stored parser for the universal features
        return document.morphology()
    return [WordAnalysis("_", tag, "_") for tag in trees.tags]


def as_conllu(record: Record) -> str:
    """Nothing for a document without words, since comments cannot stand without a sentence."""
    document, name = record.document, _one_line(short_id(record.document))
    if not document.words:
        return ""
    forms, trees = list(map(_form, document.words)), trees_of(document)
    attributes, joined = _attributes(record, forms, trees), _joined_to_the_next(document, forms)
    analyses = _analyses(document, trees)
    lines = [f"# newdoc id = {name}", corefud.EntityIds().declaration]
    lines += [f"# part = {document.part}"] if document.part else []
    lines += [f"# meta::{_one_line(k)} = {_one_line(v)}" for k, v in document.metadata.items()]
    for number, (start, end) in enumerate(document.sentences, 1):
        lines.append(f"# sent_id = {re.sub('[ /]', '_', name)}-{number}")
        if document.speakers and document.speakers[start]:
            lines.append(f"# speaker = {_one_line(document.speakers[start])}")
        text = "".join(forms[word] + " " * (word not in joined) for word in range(start, end))
        lines.append(f"# text = {text[:-1]}")
        for word in range(start, end):
            own_tag = "".join(document.tags[word].split()) if document.tags else ""
            head = max(trees.heads[word] - start + 1, 0)
            misc = "|".join(attributes[word] + ["SpaceAfter=No"] * (word in joined))
            lemma, tag, features = analyses[word]
            cells = [str(word - start + 1), forms[word], lemma, tag, own_tag or "_", features]
            lines.append("\t".join([*cells, str(head), trees.relations[word], "_", misc or "_"]))
        lines.append("")
    return "\n".join(lines) + "\n"
