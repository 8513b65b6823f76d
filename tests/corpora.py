"""Documents for tests: the bundled sample, small ones written in place, and random ones."""

import os
import random
import re
from pathlib import Path

import pytest

from coref_lib.documents.document import Document, Record, Source, Span
from coref_lib.formats import annotated
from coref_lib.formats.annotated.format import RawDocument
from coref_lib.formats.files import Columns
from coref_lib.mentions.attributes import CandidateSpan, Describer
from coref_lib.mentions.extraction import classic_mentions
from coref_lib.models.prediction import chains_of
from coref_lib.models.sparse import SparseModel
from coref_pipelines.io.inputs.finding import find_inputs
from coref_pipelines.io.inputs.reading import read_piece
from coref_schemas.model_settings import ModelSettings

CLASSIC = ModelSettings(features="classic")
ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "configs/sample"
FIXTURES = ROOT / "tests/fixtures"


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def read(*paths, columns=False):
    """Every record and rejection of some inputs."""
    inputs = find_inputs([str(path) for path in paths], Columns() if columns else None)
    splits = inputs.read_by_kernels().splits
    return [item for split in splits for piece in split.pieces for item in read_piece(piece)]


def weights(path):
    return SparseModel.from_bytes(path.read_bytes(), "").weights.tobytes()


def resolved(model, features):
    return chains_of(model.decode(features), model.settings, with_links=True)


def mentions_of(document):
    return classic_mentions(document, CLASSIC, [])


def parse(text):
    format = annotated.recognise(text)
    return Record(*format.parse(RawDocument(text, lambda: "test")), Source("", format.name, text))


def from_trees(*trees, names=()):
    """A CoNLL-2012 document from bracketed trees, with names as (label, start, end)."""
    lines, offset = ["#begin document (test); part 000"], 0
    for tree in trees:
        for index, (opens, tag, word, closes) in enumerate(
            re.findall(r"((?:\([^\s()]+ )*?)\(([^\s()]+) ([^\s()]+)\)(\)*)", tree)
        ):
            name = "".join(f"({label}" for label, start, _ in names if start == offset) + "*"
            name += ")" * sum(end == offset + 1 for _, _, end in names)
            bit = f"{opens.replace(' ', '')}*{closes}"
            lines.append(f"test 0 {index} {word} {tag} {bit} - - - - {name} -")
            offset += 1
        lines.append("")
    return parse("\n".join([*lines, "#end document\n"])).document


def from_dependencies(sentence):
    """A CoNLL-U document from items such as dog/NN/3/nsubj."""
    rows = [item.split("/") for item in sentence.split()]
    lines = [f"{i}\t{w}\t_\t_\t{t}\t_\t{h}\t{r}\t_\t_\n" for i, (w, t, h, r) in enumerate(rows, 1)]
    return parse("".join(lines)).document


_VOCABULARY = [
    *("he/PRP", "She/PRP", "it/PRP", "I/PRP", "their/PRP$", "the/DT", "this/DT", "of/IN", "red/JJ"),
    *("dog/NN", "dogs/NNS", "Ada/NNP", "Ada/NNP", "King/NNP", "King/NNP", "A.K./NNP", "saw/VBD"),
]


def random_document(seed, length=24, mentions=12):
    """A document with overlapping mentions, and gold chains over most of them."""
    rng = random.Random(seed)
    words, tags = zip(*(rng.choice(_VOCABULARY).split("/") for _ in range(length)), strict=True)
    label = rng.choice(["PERSON", "ORG", "GPE", None])
    document = Document(
        name=f"random-{seed}",
        words=list(words),
        sentence_starts=list(range(0, length, 4)),
        tags=list(tags),
        heads=[rng.choice([-1, *range(word - word % 4, word)]) for word in range(length)],
        relations=[rng.choice(["nsubj", "obj"]) for _ in words],
        names=label and [(label, w, w + 1) for w, tag in enumerate(tags) if tag == "NNP"],
        speakers=[rng.choice("ab") for _ in words],
    )
    spans = [(s, e) for s in range(length) for e in range(s + 1, min(s - s % 4 + 4, length) + 1)]
    describe = Describer(document).describe
    found = [
        describe(CandidateSpan(s, e, rng.randrange(s, e)))
        for s, e in sorted(rng.sample(spans, mentions))
    ]
    chains = [[] for _ in range(4)]
    for mention in found:
        rng.choice(chains).append(Span(mention.start, mention.end))
    return document, found, [chain for chain in chains[:3] if chain]
