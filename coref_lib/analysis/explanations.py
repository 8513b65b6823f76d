"""Why a model decided as it did for the anaphor of an error, and what stood in its way."""

from collections import defaultdict
from collections.abc import Iterator
from math import fsum
from typing import NamedTuple

from coref_lib.analysis.arc_terms import Term
from coref_lib.analysis.errors import Error
from coref_lib.analysis.model_view import ModelView, Option
from coref_lib.analysis.shown_text import as_shown
from coref_lib.analysis.weight_table import WeightTable, weight_table
from coref_lib.documents.antecedent_scores import TOP_CANDIDATES
from coref_lib.documents.document import Chains, Coreference, Document, Link, Span
from coref_lib.features.layout import DUMMY

_LIKELIEST, _LONGEST = 5, 60
_SLIGHT = 0.005  # a probability that is not worth a row


class Candidate(NamedTuple):
    letter: str  # since candidates often have the same words
    span: Span | None  # None is having no antecedent
    probability: float | None  # None if the model kept none for it
    is_right: bool
    is_named: bool  # in the verdict


class Explanation(NamedTuple):
    verdict: str
    candidates: list[Candidate]  # the likeliest, and all that the verdict names
    chosen: Candidate | None = None
    right: Candidate | None = None  # what it should have been; for a recall error, the error's own
    weights: WeightTable | None = None  # from a sparse model: of `chosen`, and of `right` if scored


class _Decision(NamedTuple):
    """An error, and what the model did about it."""

    antecedent: Span  # the error's
    is_missed: bool  # whether the error is one of recall
    link: Link
    chosen: Option | None  # None if entity consolidation alone made the link
    best: Option | None  # of the right options that the model had


class Explainer:
    def __init__(
        self, view: ModelView, document: Document, key: Chains, response: Coreference
    ) -> None:
        self._view, self._document = view, document
        self._entity_of = {span: number for number, chain in enumerate(key) for span in chain}
        self._anaphors = {span for chain in key for span in sorted(set(chain))[1:]}
        self._first_extracted = [min({*c} & view.mentions_at.keys(), default=None) for c in key]
        self._made_by = {s: number for number, chain in enumerate(response.chains) for s in chain}
        self._linked = {span for chain in response.chains for span in sorted(chain)[1:]}
        self._links = defaultdict[Span, list[Link]](list)
        for link in view.own.links or ():
            self._links[link.anaphor].append(link)

    def explain(self, error: Error) -> Explanation:
        anaphor = Span(error.anaphor_start, error.anaphor_end)
        antecedent = Span(error.antecedent_start, error.antecedent_end)
        if anaphor not in self._view.mentions_at and not self._links[anaphor]:
            verdict = "The model never extracted the anaphor, so it had nothing to decide."
            return Explanation(verdict, [])
        return self.of_link(self._link_for(anaphor, antecedent), antecedent, error.kind == "recall")

    def _link_for(self, anaphor: Span, antecedent: Span) -> Link:
        """The one between the two, whichever of them chose it, or else the anaphor's own."""
        pairs = (anaphor, antecedent), (antecedent, anaphor)
        between = [it for a, b in pairs for it in self._links[a] if it.antecedent == b]
        own = sorted(self._links[anaphor], key=lambda link: link.antecedent is None)
        return (*between, *own, Link(anaphor, None, 0.0))[0]

    def of_link(self, link: Link, antecedent: Span, is_missed: bool) -> Explanation:
        """`antecedent` is the error's: one that was missed, or else a wrong one."""
        view, decision = self._view, self._decision(link, antecedent, is_missed)
        chosen, best = decision.chosen, decision.best
        taken = view.span_of(chosen.antecedent) if chosen else link.antecedent
        named = [taken, link.antecedent, *([view.span_of(best.antecedent)] if best else [])]
        listed = self._candidates(decision, named + [antecedent] * (antecedent != link.anaphor))
        if is_missed:
            right, rival = (
                listed.get(antecedent),
                chosen and view.option(chosen.mention, antecedent),
            )
        elif best and not listed[taken].is_right:
            right, rival = listed[view.span_of(best.antecedent)], best
        else:
            right, rival = None, None
        verdict = " ".join(self._verdict(decision, listed))
        weights = self._weights(chosen, rival) if chosen and view.terms else None
        return Explanation(verdict, [*listed.values()], listed[taken], right, weights)

    def _decision(self, link: Link, antecedent: Span, is_missed: bool) -> _Decision:
        view, mentions = self._view, self._view.mentions_at.get(link.anaphor, [])
        chosen = view.behind(link)
        if chosen is None and link.antecedent is None and mentions:
            chosen = Option(mentions[0], DUMMY, 0.0)
        decision = _Decision(antecedent, is_missed, link, chosen, None)
        if chosen is None:
            return decision
        options = *view.compared(chosen.mention), Option(chosen.mention, DUMMY, 0.0)
        rightful = (it for it in options if self._is_right(decision, view.span_of(it.antecedent)))
        best = max(rightful, key=lambda it: (it.antecedent != DUMMY, it.score), default=None)
        return decision._replace(best=best)

    def _is_right(self, decision: _Decision, span: Span | None) -> bool:
        anaphor = decision.link.anaphor
        if span is None:
            return anaphor not in self._anaphors
        if span == decision.antecedent:  # where the key repeats a span, the error's word holds
            return decision.is_missed
        return span != anaphor and self._entity_of.get(anaphor, -1) == self._entity_of.get(span)

    def _candidates(
        self, decision: _Decision, named: list[Span | None]
    ) -> dict[Span | None, Candidate]:
        chosen, anaphor = decision.chosen, decision.link.anaphor
        mentions = [chosen.mention] if chosen else self._view.mentions_at.get(anaphor)
        chances = self._view.chances(mentions[0]) if mentions else {}
        likeliest = [span for span in chances if chances[span] >= _SLIGHT][:_LIKELIEST]
        spans = sorted(dict.fromkeys(likeliest + named), key=lambda span: -chances.get(span, -1))
        letters = iter("ABCDEFGHI")
        return {
            span: Candidate(
                next(letters) if span else "",
                span,
                chances.get(span),
                self._is_right(decision, span),
                span in named,
            )
            for span in spans
        }

    def _verdict(self, decision: _Decision, listed: dict[Span | None, Candidate]) -> Iterator[str]:
        antecedent, is_missed, link, chosen, best = decision
        view, names = self._view, {span: self._named(it) for span, it in listed.items()}
        if not view.terms and not self._is_in_the_response(link):
            yield "The model decided differently when it was run again, so this was nearly a tie."
        if chosen is None:
            instead = f" instead of {names[antecedent]}" if is_missed else ""
            yield f"Entity consolidation gave it {names[link.antecedent]}{instead}."
            yield "No score decided that."
        else:
            if chosen.antecedent not in (
                it.antecedent for it in view.first_choices(chosen.mention)
            ):
                yield "Entity consolidation overruled the model's first choice."
            taken = view.span_of(chosen.antecedent)
            if listed[taken].is_right:
                yield f"The model chose {names[taken]}, which is right."
                yield "The error comes from another link of the entity."
            elif is_missed:
                yield from self._why_missed(decision, names)
            else:
                over = f" over {names[view.span_of(best.antecedent)]}" if best else ""
                yield f"The model chose {names[taken]}{over}."
                if link.anaphor not in self._entity_of:
                    yield "The key has no mention with the anaphor's exact span."
                elif not best:
                    yield self._why_none_was_right(link.anaphor)
            if taken != link.antecedent:
                yield f"Its choice is part of a name, so the link went to {names[link.antecedent]}."
            if best and view.sees_entities:
                yield "For a link that it did not make, only the score of the pair is known."
        if antecedent == link.anaphor:
            yield "The link was made for the earlier of the two mentions."
        elif antecedent != link.antecedent and not is_missed:
            yield f"{names[antecedent]} is in the same entity, though the model did not choose it."

    def _why_missed(self, decision: _Decision, names: dict[Span | None, str]) -> Iterator[str]:
        view, (antecedent, _, link, chosen, best) = self._view, decision
        assert chosen
        taken, missed = names[view.span_of(chosen.antecedent)], names[antecedent]
        if any(view.span_of(it.antecedent) == antecedent for it in view.compared(chosen.mention)):
            yield f"The model chose {taken} over {missed}."
        elif antecedent not in view.mentions_at:
            yield f"The model chose {taken}. It never extracted {missed}."
        elif view.terms:
            yield f"The model chose {taken}. {missed} was beyond its window."
        else:
            yield f"The model chose {taken}. {missed} was not among its {TOP_CANDIDATES} likeliest."
        if best is None:
            yield self._why_none_was_right(link.anaphor)
        elif (other := view.span_of(best.antecedent)) != antecedent:
            yield f"Its best right candidate was {names[other]}."

    def _why_none_was_right(self, anaphor: Span) -> str:
        first = self._first_extracted[self._entity_of[anaphor]]
        if first is None or first >= anaphor:
            return "It could not be right, since no correct antecedent was extracted."
        if self._view.terms:
            return "It could not be right, since no correct antecedent was within its window."
        return "No right antecedent was among its likeliest candidates."

    def _is_in_the_response(self, link: Link) -> bool:
        if link.antecedent is None:
            return link.anaphor not in self._linked
        return self._made_by.get(link.anaphor, -1) == self._made_by.get(link.antecedent)

    def _weights(self, chosen: Option, rival: Option | None) -> WeightTable | None:
        own = self._terms(chosen)
        if own and self._view.sees_entities:
            beyond = chosen.score - fsum(term.weight for term in own)
            own.append(Term("entities", "what the entities held by then", beyond))
        table = weight_table([own, self._terms(rival)] if rival else [own])
        return table if table.topics else None

    def _terms(self, option: Option) -> list[Term]:
        assert self._view.terms
        return [] if option.antecedent == DUMMY else [*self._view.terms.of(*option[:2]).values()]

    def _named(self, candidate: Candidate) -> str:
        if candidate.span is None:
            return "no antecedent"
        text = as_shown(self._document.text(candidate.span))
        clipped = f"{text[: _LONGEST - 1]}…" if len(text) > _LONGEST else text
        return f"“{clipped}” ({candidate.letter})"
