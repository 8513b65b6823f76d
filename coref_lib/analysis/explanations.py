"""Why a model decided as it did for the anaphor of an error, and what stood in its way."""

from collections import defaultdict
from collections.abc import Iterator
from math import fsum
from typing import NamedTuple

from coref_lib.analysis.arc_terms import Term
from coref_lib.analysis.errors import Error
from coref_lib.analysis.model_view import ModelView, Option
from coref_lib.documents.document import Chains, Coreference, Document, Link, Span
from coref_lib.documents.treebank_notation import as_shown
from coref_lib.features.layout import DUMMY
from coref_lib.runtime.errors import counted

_FOR, _AGAINST, _CANDIDATES, _LONGEST = 5, 2, 5, 60
_SLIGHT = 0.05  # less than a page shows
_ENTITIES = "what the entities held by then"


class Column(NamedTuple):
    """A decision and its score. The last term is the sum of all that are not shown."""

    antecedent: str
    terms: list[Term | None]
    total: float


class Candidate(NamedTuple):
    antecedent: str
    probability: float
    is_right: bool


class Explanation(NamedTuple):
    verdict: str
    chosen: Column | None = None  # from a sparse model
    right: Column | None = None  # only if the model could have chosen it
    candidates: list[Candidate] | None = None


class Explainer:
    def __init__(
        self, view: ModelView, document: Document, key: Chains, response: Coreference
    ) -> None:
        self._view, self._document = view, document
        self._entity_of = {span: number for number, chain in enumerate(key) for span in chain}
        self._firsts = [min(chain, default=None) for chain in key]
        self._first_extracted = [min({*c} & view.mentions_at.keys(), default=None) for c in key]
        self._made_by = {s: number for number, chain in enumerate(response.chains) for s in chain}
        self._linked = {span for chain in response.chains for span in sorted(chain)[1:]}
        self._links = defaultdict[Span, list[Link]](list)
        for link in view.own.links or ():
            self._links[link.anaphor].append(link)

    def explain(self, error: Error) -> Explanation:
        anaphor = Span(error.anaphor_start, error.anaphor_end)
        antecedent = Span(error.antecedent_start, error.antecedent_end)
        if anaphor not in self._view.mentions_at and anaphor not in self._links:
            return Explanation("The model never extracted this span, so it had nothing to decide.")
        return self.of_link(self._link_for(anaphor, antecedent))

    def _link_for(self, anaphor: Span, antecedent: Span) -> Link:
        """The one between the two, whichever of them chose it, or else the anaphor's own."""
        pairs = (anaphor, antecedent), (antecedent, anaphor)
        between = [it for a, b in pairs for it in self._links[a] if it.antecedent == b]
        own = sorted(self._links[anaphor], key=lambda link: link.antecedent is None)
        return (*between, *own, Link(anaphor, None, 0.0))[0]

    def of_link(self, link: Link) -> Explanation:
        view, chosen = self._view, self._view.behind(link)
        if chosen is None and link.antecedent is None and link.anaphor in view.mentions_at:
            chosen = Option(view.mentions_at[link.anaphor][0], DUMMY, 0.0)
        if chosen is None:
            given = self._quoted(link.antecedent)
            return Explanation(f"Entity consolidation gave it {given}. No score decided that.")
        rightful = [it for it in view.compared(chosen.mention) if self._is_right(link, it[1])]
        right = max(rightful, key=lambda option: option.score, default=None)
        if right is None and not self._has_antecedent(link.anaphor):
            right = Option(chosen.mention, DUMMY, 0.0)
        verdict = " ".join(self._verdict(link, chosen, right))
        candidates = [
            Candidate(self._located(view.span_of(other), link), chance, self._is_right(link, other))
            for rank, (other, chance) in enumerate(view.chances(chosen.mention))
            if (rank < _CANDIDATES and chance >= 0.005) or (right and other == right.antecedent)
        ]
        if self._is_right(link, chosen.antecedent):
            right = None
        if not view.terms:
            return Explanation(verdict, candidates=candidates)
        first, *second = self._columns([chosen, right] if right else [chosen])
        return Explanation(verdict, first, next(iter(second), None), candidates)

    def _has_antecedent(self, anaphor: Span) -> bool:
        return anaphor in self._entity_of and self._firsts[self._entity_of[anaphor]] != anaphor

    def _is_right(self, link: Link, antecedent: int) -> bool:
        if (span := self._view.span_of(antecedent)) is None:
            return not self._has_antecedent(link.anaphor)
        is_same = self._entity_of.get(link.anaphor, -1) == self._entity_of.get(span)
        return is_same and span != link.anaphor

    def _verdict(self, link: Link, chosen: Option, right: Option | None) -> Iterator[str]:
        view, anaphor = self._view, link.anaphor
        is_right, scored = self._is_right(link, chosen.antecedent), view.span_of(chosen.antecedent)
        if not view.terms and not self._is_in_the_response(link):
            yield "Run again, the model decides otherwise here, so this was nearly a tie."
        if chosen.antecedent not in (it.antecedent for it in view.first_choices(chosen.mention)):
            yield "Entity consolidation overruled the model's first choice."
        over = f" over {self._quoted(view.span_of(right.antecedent))}" if right else ""
        yield f"The model chose {self._quoted(scored)}{', which is right' if is_right else over}."
        if scored != link.antecedent:
            yield f"That is part of a name, so the link went to {self._quoted(link.antecedent)}."
        if is_right:
            yield "The error comes from another link of the entity."
        elif anaphor not in self._entity_of:
            yield "The key has no mention with the anaphor's exact span."
        elif right is None:
            first = self._first_extracted[self._entity_of[anaphor]]
            if first is None or first >= anaphor:
                yield "It could not choose rightly: no right antecedent was extracted."
            elif view.terms:
                yield "It could not choose rightly: every right antecedent was beyond its window."
            else:
                yield "No right antecedent was among its likeliest candidates."
        elif view.sees_entities:
            yield "For a link that it did not make, only the score of the pair is known."

    def _is_in_the_response(self, link: Link) -> bool:
        if link.antecedent is None:
            return link.anaphor not in self._linked
        return self._made_by.get(link.anaphor, -1) == self._made_by.get(link.antecedent)

    def _columns(self, options: list[Option]) -> list[Column]:
        """The features that most favoured the first option, and then those most against it."""
        chosen, *others = found = list(map(self._terms, options))
        if chosen and self._view.sees_entities:
            beyond = options[0].score - fsum(term.weight for term in chosen.values())
            chosen[_ENTITIES] = Term(_ENTITIES, beyond)
        margins = {name: term.weight for name, term in chosen.items()}
        for name, term in (item for terms in others for item in terms.items()):
            margins[name] = margins.get(name, 0) - term.weight
        said = (n for n in margins if all(terms[n].words for terms in found if n in terms))
        ranked = sorted(said, key=lambda name: -margins[name])
        shown = [name for name in ranked[:_FOR] if margins[name] > _SLIGHT]
        shown += [name for name in ranked[-_AGAINST:] if margins[name] < -_SLIGHT]
        columns = []
        for option, terms in zip(options, found, strict=True):
            rest = fsum(term.weight for name, term in terms.items() if name not in shown)
            listed = [*map(terms.get, shown), Term("all else", rest) if terms else None]
            total = fsum(term.weight for term in terms.values())
            columns.append(Column(self._quoted(self._view.span_of(option[1])), listed, total))
        return columns

    def _terms(self, option: Option) -> dict[str, Term]:
        assert self._view.terms
        return {} if option.antecedent == DUMMY else self._view.terms.of(*option[:2])

    def _located(self, span: Span | None, link: Link) -> str:
        """Candidates often have the same words."""
        back = link.anaphor.start - span.start if span else 0
        return self._quoted(span) + f", {counted(back, 'words')} back" * (back > 0)

    def _quoted(self, span: Span | None) -> str:
        if span is None:
            return "no antecedent"
        text = as_shown(self._document.text(span))
        return f"“{text[: _LONGEST - 1]}…”" if len(text) > _LONGEST else f"“{text}”"
