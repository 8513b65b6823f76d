"""Training a parser: its examples as Arrow records, a pass over a shard, and its marks on dev."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from typing import NamedTuple

import pyarrow as pa
import xxhash

from coref_lib.documents.batches import Batch, Tally
from coref_lib.documents.document import Record
from coref_lib.features.weights import new_learner
from coref_lib.learning.mixing import Change, Mixture
from coref_lib.runtime.arrow_lists import (
    split_structs,
    split_values,
    struct_lists,
    value_lists,
    values_of,
)
from coref_lib.syntax.builtin.parser_file import UNIT, TrainedParser
from coref_lib.syntax.builtin.steps import GOLD, Grammar, analyse
from coref_lib.syntax.builtin.templates import TEMPLATES
from coref_lib.syntax.builtin.training import Annotated, annotated, learn_syntax, token_table_of
from coref_schemas.records import TREEBANK


class TreebankDocument(NamedTuple):
    record: Record
    annotated: Annotated

    @property
    def identity(self) -> str:
        words, spaced, gold = self.annotated
        content = " ".join(words).encode() + spaced.tobytes() + gold.tobytes()
        return f"{self.record.document.id} {xxhash.xxh3_64_hexdigest(content)}"


def label_syntax(batch: Batch[Record]) -> Batch[TreebankDocument]:
    batch = batch.holding([record for record in batch.items if record.document.words])
    done = batch.map(lambda record: TreebankDocument(record, annotated(record)))
    words = sum(len(it.annotated.words) for it in done.items)
    typed = sum(bool((it.annotated.gold["name"] > 0).any()) for it in done.items)
    return done.noting(Tally(Counter(documents=len(done.items), words=words, with_types=typed)))


def treebank_table(documents: Sequence[TreebankDocument]) -> pa.Table:
    words, spaced, gold = zip(*(document.annotated for document in documents), strict=True)
    return pa.Table.from_arrays([words, value_lists(spaced), struct_lists(gold)], schema=TREEBANK)


def treebank_in(rows: pa.RecordBatch) -> Iterator[Annotated]:
    words, spaced = values_of(rows["words"]), split_values(rows["spaced"])
    return map(Annotated, words, spaced, split_structs(rows["gold"], GOLD))


def train_parser_shard(
    documents: Sequence[Annotated],
    start: Mixture,
    step_size: float,
    seed: Sequence[int],
    advance: Callable[[float], None],
) -> Change:
    learner = new_learner(start.weights.copy(), start.squares, step_size)
    learn_syntax(documents, Grammar.of(TEMPLATES), learner, seed, advance)
    return Change.of(learner, start.weights, start.squares)


@dataclass(frozen=True)
class SyntaxMarks:
    """How many words there are, and how many are right. Marks add."""

    words: int = 0
    tags: int = 0
    heads: int = 0
    relations: int = 0  # with their heads

    def __add__(self, other: "SyntaxMarks") -> "SyntaxMarks":
        return SyntaxMarks(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def figure(self) -> float:
        return self.relations / self.words

    def __str__(self) -> str:
        tags, heads, relations = (100 * right / self.words for right in astuple(self)[1:])
        return f"tags {tags:.2f}, attachment {heads:.2f}, labelled {relations:.2f}"


def marks_of(document: Annotated, parser: TrainedParser) -> SyntaxMarks:
    """Given the treebank's words and sentences."""
    tokens, gold = token_table_of(document), document.gold
    found = tokens[:-1]
    found["opens"] = found["opens"].clip(min=gold["opens"])
    analyse(tokens, parser.grammar, parser.weights, UNIT, has_sentences=True)
    heads = found["head"] == gold["head"]
    relations = heads & ((found["relation"] == gold["relation"]) | (gold["head"] < 0))
    tags = found["tag"] == gold["tag"]
    return SyntaxMarks(len(gold), *(int(right.sum()) for right in (tags, heads, relations)))
