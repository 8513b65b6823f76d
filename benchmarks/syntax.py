"""The built-in parser and spaCy's, from untokenised text to the treebanks' annotation."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise

from benchmarks.harness import Bench
from coref_lib.documents.document import Document, Record
from coref_lib.formats.annotated.conllu import treebank_layers
from coref_lib.mentions.tags import PUNCTUATION
from coref_lib.syntax.builtin.labels import NAMES
from coref_lib.syntax.builtin.training import annotated
from coref_lib.syntax.parser import find_parser, with_syntax
from tests.corpora import read

_TYPES = {"PERSON": "person", "ORG": "organisation"} | dict.fromkeys(["GPE", "LOC", "FAC"], "place")


def _text(record: Record) -> str:
    spaced, paragraphs, _ = treebank_layers(record.source.text)
    gaps = ["\n\n" if n in paragraphs else " " * space for n, space in enumerate(spaced)]
    return "".join(map(str.__add__, gaps, record.document.words))


def _facts(document: Document, types: dict[int, str]) -> Iterator[tuple]:
    """A word is known by its characters, so the two sides need not have cut the same words."""
    places = list(pairwise([0, *accumulate(len("".join(w.split())) for w in document.words)]))
    for start, end in document.sentences:
        yield "sentences", places[start][0], places[end - 1][1]
    columns = zip(places, document.tags, document.heads, document.relations, strict=True)
    for word, (place, tag, head, relation) in enumerate(columns):
        yield from (("words", place), ("tags", place, tag))
        if tag not in PUNCTUATION:
            arc = place, places[head] if head >= 0 else None
            yield from (("attachment", arc), ("labelled", arc, relation.partition(":")[0]))
        if tag.startswith("NNP") and types.get(word) in _TYPES:
            yield "names", place, _TYPES[types[word]]


def syntax(bench: Bench) -> None:
    """F1 on GUM dev and EWT dev. Attachment leaves out punctuation, and names go word by word."""
    # GUM's CoNLL-U has no paragraphs.
    with_paragraphs = read(bench.ontogum("dev-text.jsonl"))
    texts = {record.document.id: record.document.raw_text for record in with_paragraphs}
    for corpus in ("gum", "ewt"):
        keys = read(bench.corpora / corpus / "dev.conllu")
        raw = [Document("", [], [], raw_text=texts.get(k.document.id) or _text(k)) for k in keys]
        for parser in ("builtin", "en_core_web_md"):
            right, in_key, found = Counter(), Counter(), Counter()
            for key, parsed in zip(keys, with_syntax(raw, find_parser(parser)), strict=True):
                gold = {w: NAMES[n] for w, n in enumerate(annotated(key).gold["name"]) if n > 0}
                own = {w: label for label, start, end in parsed.names for w in range(start, end)}
                expected, given = {*_facts(key.document, gold)}, {*_facts(parsed, own)}
                for total, facts in (right, expected & given), (in_key, expected), (found, given):
                    total.update(fact[0] for fact in facts)
            f1 = {n: round(200 * right[n] / (in_key[n] + found[n]), 1) for n in sorted(in_key)}
            print(corpus, parser, f1)
