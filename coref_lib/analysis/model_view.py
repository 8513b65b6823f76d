"""What one of our models thought of a document: its scores, and the reasons for a decision."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from coref_lib.analysis.arc_terms import Term, arc_terms
from coref_lib.analysis.findings import Error, SystemOutput
from coref_lib.documents.document import Chains, Coreference, Document, Link, Record, Span
from coref_lib.features.arcs import new_memo, score_arcs
from coref_lib.features.preparation import prepare
from coref_lib.formats.rows import unparsed
from coref_lib.learning.spans import choose_spans
from coref_lib.metrics.key_words import Move, move_to_key_words, on_key_words
from coref_lib.models.prediction import Deciding, coreference_of, followed_in
from coref_lib.models.sparse import SparseModel
from coref_lib.syntax.parser import Parser, find_parser, parser_to_use, with_syntax

_REASONS = 6


class Reason(NamedTuple):
    feature: str
    wrong: str  # its value in the decision that was made
    right: str  # and in the one that should have been
    margin: float  # how much it favoured the wrong one


class Explanation(NamedTuple):
    wrong: Span | None  # None is the decision that the mention is new
    right: Span | None
    margin: float
    reasons: list[Reason]


class ModelView:
    def __init__(
        self,
        model: SparseModel,
        document: Document,
        key: Chains,
        move: Move | None = None,
        lasting_entities: bool | None = False,
    ) -> None:
        """`move` puts a span of this document on the key's words, where those are others."""
        self._model, move = model, move or (lambda span: span)
        self._document, self._mentions, self._features, _ = prepare(document, model.settings, key)
        spans = choose_spans(self._features, model.weights, np.ones(len(self._mentions), np.bool_))
        numbered = reversed(list(enumerate(spans.tolist())))
        self._number = {move(Span(*span)): n for n, span in numbered}
        self._memo = new_memo(len(self._mentions))
        deciding, linked = Deciding(lasting_entities=lasting_entities), model.decode(self._features)
        followed = followed_in(document, linked, model, deciding)
        own = coreference_of(followed, model.settings, with_links=True, calibration=None)
        self._own = Coreference(
            [sorted(map(move, chain)) for chain in own.chains],
            links=[Link(move(a), b and move(b), score) for a, b, score in own.links or ()],
        )
        self._decided: dict[Span, Span | None] = dict.fromkeys(self._number)
        self._decided |= {link.anaphor: link.antecedent for link in self._own.links or ()}
        for link in self._own.links or ():
            if link.score is None:  # a name or a speaker decided it, and no weight
                self._decided.pop(link.anaphor, None)

    def made(self, response: Coreference) -> bool:
        return sorted(self._own.chains) == sorted(response.chains)

    def output(self, system: str, response: Coreference) -> SystemOutput:
        """The model's own links stand for the response's only if it gives that response."""
        if response.links is None and self.made(response):
            response = replace(response, links=self._own.links)
        return SystemOutput(system, response, self.scores, self._number.keys())

    def scores(self, anaphor: Span, earlier: Sequence[Span]) -> dict[Span, float]:
        known = [span for span in earlier if span in self._number]
        if anaphor not in self._number or not known:
            return {}
        numbers = np.array([self._number[span] for span in known])
        weights = self._model.weights
        scores = score_arcs(self._features, weights, self._number[anaphor], numbers, self._memo)
        return dict(zip(known, scores.tolist(), strict=True))

    def explain(self, error: Error, key: Chains) -> Explanation | None:
        """None where the model had no choice to make, or made a right one."""
        anaphor = Span(error.anaphor_start, error.anaphor_end)
        if anaphor not in self._decided:
            return None
        earlier = [s for chain in key if anaphor in chain for s in chain if s < anaphor]
        correct, wrong = self.scores(anaphor, earlier), self._decided[anaphor]
        right = max(correct, key=correct.__getitem__, default=None)
        if wrong in correct or wrong == right:
            return None
        chosen, best = self._terms(anaphor, wrong), self._terms(anaphor, right)
        reasons = []
        for feature in chosen | best:
            a, b = chosen.get(feature, Term("", 0)), best.get(feature, Term("", 0))
            reasons.append(Reason(feature, a.value, b.value, a.weight - b.weight))
        heaviest = sorted(reasons, key=lambda reason: -reason.margin)[:_REASONS]
        # Unlike sum(), this rounds alike in every version of Python.
        margin = reduce(add, (reason.margin for reason in reasons), 0)
        return Explanation(wrong, right, margin, [r for r in heaviest if r.margin > 0])

    def _terms(self, anaphor: Span, antecedent: Span | None) -> dict[str, Term]:
        if antecedent is None:
            return {}
        pair = self._number[anaphor], self._number[antecedent]
        return arc_terms(self._document, self._mentions, self._features, self._model, *pair)


def view_of(
    model: SparseModel, key: Record, response: Record, parser_name: str | None
) -> ModelView:
    """The model is shown what it must have seen to give this response."""
    parser = find_parser(parser_to_use(parser_name, model.parsers))
    model, gold = model.used_with(response.coreference.gold_mentions), key.coreference.chains
    own = response.document if response.document.syntax else None
    if not (own or model.settings.gold_mentions):
        own = _parsed_from_text(key.document, response.document, parser)
    move = move_to_key_words(key.document, response.document) if own else None
    own = own or with_syntax([key.document], parser)[0]
    usual = ModelView(model, own, gold, move, lasting_entities=None)
    if not model.calibration or usual.made(on_key_words(key.document, own, response.coreference)):
        return usual
    return ModelView(model, own, gold, move, lasting_entities=not own.parser)


def _parsed_from_text(key: Document, response: Document, parser: Parser) -> Document | None:
    """Where the response's words are those that the parser cuts from the raw text."""
    if key.parser or not (text := response.raw_text or key.raw_text):
        return None
    (parsed,) = with_syntax([unparsed(response.name, text, None, {})], parser)
    return parsed if parsed.words == response.words else None
