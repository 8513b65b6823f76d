"""The parser's steps in order. With gold labels and a learner, the same code learns."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from numpy.typing import NDArray

from coref_lib.features.weights import Learner
from coref_lib.runtime.arrays import Integers, dtype_of
from coref_lib.runtime.kernels import kernel
from coref_lib.syntax.builtin import names, tagging, trees
from coref_lib.syntax.builtin.choices import Templates, Workspace, compile_templates, new_workspace
from coref_lib.syntax.builtin.token_table import TokenTable, cells_of, end_of_sentence
from coref_schemas.records import TREEBANK

GOLD = dtype_of(TREEBANK.field("gold").type.value_type)
_NODES = {
    "sentences": tagging.SENTENCE_NODES,
    "tags": tagging.TAG_NODES,
    "moves": trees.MOVE_NODES,
    "relations": trees.LABEL_NODES,
    "names": names.NODES,
}
_CLOSE = 150.0  # in units of weight; about one chance in five


class Grammar(NamedTuple):
    """The templates of each kind of choice."""

    sentences: Templates
    tags: Templates
    moves: Templates
    relations: Templates
    names: Templates

    @classmethod
    def of(cls, templates: Mapping[str, Sequence[str]]) -> "Grammar":
        steps = enumerate(_NODES.items())
        return cls(*(compile_templates(templates[s], nodes, salt) for salt, (s, nodes) in steps))


def analyse(
    tokens: TokenTable,
    grammar: Grammar,
    weights: NDArray,
    unit: float,
    has_sentences: bool,
    gold: NDArray | None = None,
    learner: Learner | None = None,
) -> tuple[Integers, Integers]:
    """Fills the table, and gives the names and their types. A weight counts `unit` times."""
    room = 32 + max(len(part) for templates in grammar for part in templates)
    work = new_workspace(cells_of(tokens), weights, room)
    return _analyse(tokens, grammar, _CLOSE / unit, has_sentences, work, gold, learner)


@kernel
def _analyse(
    tokens: TokenTable,
    grammar: Grammar,
    close: float,
    has_sentences: bool,
    work: Workspace,
    gold: NDArray | None,
    learner: Learner | None,
) -> tuple[Integers, Integers]:
    if not has_sentences:
        tagging.find_sentences(tokens, grammar.sentences, work, gold, learner)
    tagging.cut_long_sentences(tokens)
    start = 0
    while start < len(tokens) - 1:
        end = end_of_sentence(tokens, start)
        tagging.tag(tokens, start, end, grammar.tags, close, work, gold, learner)
        trees.parse(tokens, start, end, grammar.moves, grammar.relations, work, gold, learner)
        start = end
    found = names.find_names(tokens)
    types = names.type_names(tokens, found, grammar.names, work, gold, learner)
    return found, types
