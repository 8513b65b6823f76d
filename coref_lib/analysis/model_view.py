"""What one of our models thought of a document, on the key's words.

Two of a model's mentions can share a span, so a decision is known by their numbers.
"""

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from coref_lib.analysis.arc_terms import ArcTerms
from coref_lib.analysis.errors import SystemOutput, scores_of_links
from coref_lib.approaches import approach_for
from coref_lib.approaches.antecedents import Antecedents
from coref_lib.approaches.pair import Pair
from coref_lib.consolidation.steps import Linked
from coref_lib.documents.batches import Batch, run_steps
from coref_lib.documents.document import Chains, Coreference, Document, Link, Record, Span
from coref_lib.encoder.ranking import IMPOSSIBLE
from coref_lib.features.arcs import new_memo, score_arcs
from coref_lib.features.candidates import Candidates, antecedents_of, find_candidates
from coref_lib.features.layout import DUMMY
from coref_lib.features.weights import BIAS
from coref_lib.formats.raw_text.rows import unparsed
from coref_lib.metrics.word_alignment import Move, move_to_key_words
from coref_lib.models.model import Model, evidence_for
from coref_lib.models.prediction import clustered
from coref_lib.models.sparse import SparseModel
from coref_lib.steps import deciding_steps, is_parsed
from coref_lib.syntax.parser import (
    Parser,
    Tokeniser,
    find_parser,
    parser_to_use,
    with_spacing,
    with_syntax,
)
from coref_schemas.settings import Options

_NEARLY_ALL = 0.9  # an encoder rounds otherwise in another batch, which turns a few near ties
_RULED_OUT = IMPOSSIBLE / 10  # a network fills its shortlists with such arcs


class Option(NamedTuple):
    """An antecedent that a mention could take. DUMMY stands for none."""

    mention: int
    antecedent: int
    score: float


class ModelView:
    def __init__(
        self,
        model: Model,
        document: Document,
        key: Chains,
        move: Move | None = None,
        consolidates: bool | None = False,
    ) -> None:
        """`move` puts a span of this document on the key's words, where those are others."""
        self._model, move = model, move or (lambda span: span)
        evidence = evidence_for(model, document, key)
        self._features, self._memo = evidence.features, new_memo(len(evidence.mentions))
        self.terms = ArcTerms(evidence, model) if isinstance(model, SparseModel) else None
        model.load()
        (linked,) = model.link([evidence])
        bounds = linked.spans(np.ones(len(linked.heads), np.bool_))
        self.spans = [move(Span(*span)) for span in bounds.tolist()]
        self.mentions_at = defaultdict[Span, list[int]](list)
        for mention, span in enumerate(self.spans):
            self.mentions_at[span].append(mention)
        self._arcs = defaultdict[int, list[Option]](list)
        for arc in zip(*(column.tolist() for column in linked.arcs), strict=True):
            self._arcs[arc[0]].append(Option(*arc))
        # Consolidation writes into these.
        self._top = deepcopy(linked.top)
        options = Options(consolidate_entities=consolidates)
        _, *later = deciding_steps(model, lambda: model, options, with_links=True)
        item = Linked(Record.unlabelled(document), clustered(linked, model.settings))
        own = next(run_steps(later, [Batch("", [item], is_strict=True)])).items[0].coreference
        links = [Link(move(a), b and move(b), score) for a, b, score in own.links or ()]
        self.own = Coreference([sorted(map(move, chain)) for chain in own.chains], links=links)
        self._link_scores = scores_of_links(self.own)

    def made(self, response: Coreference) -> bool:
        if self.terms:
            return sorted(self.own.chains) == sorted(response.chains)
        needed = sum(len(chain) - 1 for chain in response.chains)
        most = max(needed, len(self._link_scores))
        return len(self._links_within(response)) >= int(_NEARLY_ALL * most)

    def _links_within(self, response: Coreference) -> list[Link]:
        entity_of = {span: n for n, chain in enumerate(response.chains) for span in chain}
        links = (link for link in self.own.links or () if link.anaphor in entity_of)
        return [it for it in links if it[1] and entity_of[it[0]] == entity_of.get(it[1])]

    def output(self, system: str, response: Coreference) -> SystemOutput:
        """The model's links, scores and mentions count only if it gives that response."""
        if not (adds_to(self._model, response) and self.made(response)):
            return SystemOutput(system, response)
        if response.links is None:
            links = self.own.links if self.terms else self._links_within(response)
            response = replace(response, links=links)
        return SystemOutput(system, response, self.scores if self.terms else None, {*self.spans})

    def scores(self, anaphor: Span, earlier: Sequence[Span]) -> dict[Span, float]:
        """A link that the model made has the score that it was made with."""
        known = [span for span in earlier if span in self.mentions_at]
        if anaphor not in self.mentions_at or not known:
            return {}
        others = [self.mentions_at[span][0] for span in known]
        scores = zip(known, self._scored(self.mentions_at[anaphor][0], others), strict=True)
        return {span: self._link_scores.get((anaphor, span)) or score for span, score in scores}

    def _scored(self, mention: int, others: Sequence[int]) -> list[float]:
        assert isinstance(self._model, SparseModel)
        weights, numbers = self._model.weights, np.array(others, np.int64)
        scores = score_arcs(self._features, weights, mention, numbers, self._memo)
        return (scores + weights[BIAS]).tolist()

    def span_of(self, mention: int) -> Span | None:
        return None if mention == DUMMY else self.spans[mention]

    def first_choices(self, mention: int) -> list[Option]:
        """Before names and speakers had their say."""
        return self._arcs[mention] or [Option(mention, DUMMY, 0.0)]

    def behind(self, link: Link) -> Option | None:
        """The arc whose score a link has, unless names or speakers alone made the link."""
        options = [
            option
            for mention in self.mentions_at.get(link.anaphor, ())
            for option in (*self.first_choices(mention), *self.top(mention))
            if option.score == link.score
        ]
        return min(options, key=lambda it: self.span_of(it[1]) != link.antecedent, default=None)

    def top(self, mention: int) -> list[Option]:
        """Its likeliest antecedents, if the model keeps them. Having none scores 0."""
        if self._top is None:
            return []
        found = zip(*(column[mention].tolist() for column in self._top), strict=True)
        lowest = -np.inf if self.terms else _RULED_OUT
        return [Option(mention, other, score) for other, score in found if score > lowest]

    def chances(self, mention: int) -> dict[Span | None, float]:
        """The probability of each top candidate's span and of None, the likeliest first."""
        if not (top := self.top(mention)):
            return {}
        temperature = self._model.calibration.temperature if self._model.calibration else 1
        ranked = sorted([*top, Option(mention, DUMMY, 0.0)], key=lambda it: -it.score)
        odds = np.exp([(it.score - ranked[0].score) / temperature for it in ranked])
        found = defaultdict[Span | None, float](float)
        for option, chance in zip(ranked, (odds / odds.sum()).tolist(), strict=True):
            found[self.span_of(option.antecedent)] += chance
        return dict(sorted(found.items(), key=lambda item: -item[1]))

    def option(self, mention: int, antecedent: Span) -> Option | None:
        """What a sparse model makes of a span before the mention, even beyond its window."""
        others = [other for other in self.mentions_at.get(antecedent, ()) if other < mention]
        if not (self.terms and others):
            return None
        scored = map(Option, [mention] * len(others), others, self._scored(mention, others))
        compared = {it.antecedent for it in self.compared(mention)}
        return max(scored, key=lambda it: (it.antecedent in compared, it.score))

    def compared(self, mention: int) -> list[Option]:
        """All that a sparse model chose from, and what an encoder kept of that."""
        if not self.terms:
            return self.top(mention)
        others = antecedents_of(self._candidates, mention)[:-1].tolist()
        return list(map(Option, [mention] * len(others), others, self._scored(mention, others)))

    @cached_property
    def sees_entities(self) -> bool:
        """Whether a link's score may hold more than the features of its pair."""
        approach = approach_for(self._model.settings)
        return bool(self.terms) and type(approach) not in (Pair, Antecedents)

    @cached_property
    def _candidates(self) -> Candidates:
        return find_candidates(self._features, self._model.settings.candidate_window)


def adds_to(model: Model, response: Coreference) -> bool:
    """Whether it can change which errors are found. An encoder is too slow to run for less."""
    return isinstance(model, SparseModel) or response.links is None


def view_of(model: Model, key: Record, response: Record, parser_name: str | None) -> ModelView:
    """The model is shown what it must have seen to give this response."""
    if is_parsed(model):
        parser = find_parser(parser_to_use(parser_name, model.parsers))
    else:
        parser, key, response = Tokeniser(), with_spacing(key), with_spacing(response)
    has_singletons = any(len(chain) == 1 for chain in response.coreference.chains)
    model = model.used_with(response.coreference.gold_mentions, has_singletons)
    gold = key.coreference.chains
    own = response.document if response.document.syntax else None
    if not (own or model.settings.gold_mentions):
        own = _parsed_from_text(key.document, response.document, parser)
    move = move_to_key_words(key.document, response.document) if own else None
    own = own or with_syntax([key.document], parser)[0]
    usual = ModelView(model, own, gold, move, consolidates=None)
    if not model.calibration or usual.made(response.coreference):
        return usual
    return ModelView(model, own, gold, move, consolidates=not own.parser)


def _parsed_from_text(key: Document, response: Document, parser: Parser) -> Document | None:
    """Where the response's words are those that the parser cuts from the raw text."""
    if key.parser or not (text := response.raw_text or key.raw_text):
        return None
    (parsed,) = with_syntax([unparsed(response.name, text, None, {})], parser)
    return parsed if parsed.words == response.words else None
