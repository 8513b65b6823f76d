"""The parser's steps in order. With gold labels and a learner, the same code learns."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from numpy.typing import NDArray

from coref_lib.features.weights import Learner
from coref_lib.runtime.arrays import Integers, dtype_of
from coref_lib.runtime.kernels import kernel
from coref_lib.syntax.builtin import names, tagging, trees
from coref_lib.syntax.builtin.choices import Desk, Templates, compile_templates, new_desk
from coref_lib.syntax.builtin.token_table import Cells, Sheet, cells_of, end_of_sentence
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
    sheet: Sheet,
    grammar: Grammar,
    weights: NDArray,
    unit: float,
    has_sentences: bool,
    gold: NDArray | None = None,
    learner: Learner | None = None,
) -> tuple[Integers, Integers]:
    """Fills the sheet, and gives the names and their types. A weight counts `unit` times."""
    room = 32 + max(len(part) for templates in grammar for part in templates)
    arguments = grammar, weights, _CLOSE / unit, has_sentences, new_desk(room), gold, learner
    return _analyse(sheet, cells_of(sheet), *arguments)


@kernel
def _analyse(
    sheet: Sheet,
    cells: Cells,
    grammar: Grammar,
    weights: NDArray,
    close: float,
    has_sentences: bool,
    desk: Desk,
    gold: NDArray | None,
    learner: Learner | None,
) -> tuple[Integers, Integers]:
    if not has_sentences:
        tagging.find_sentences(sheet, cells, grammar.sentences, weights, desk, gold, learner)
    tagging.cut_long_sentences(sheet)
    start = 0
    while start < len(sheet) - 1:
        end = end_of_sentence(sheet, start)
        tagging.tag(sheet, cells, start, end, grammar.tags, weights, close, desk, gold, learner)
        moves, relations = grammar.moves, grammar.relations
        trees.parse(sheet, cells, start, end, moves, relations, weights, desk, gold, learner)
        start = end
    found = names.find_names(sheet)
    types = names.type_names(sheet, cells, found, grammar.names, weights, desk, gold, learner)
    return found, types
