"""The errors of one system on one document, with their categories and causes (§8.1.4.2)."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlencode

from coref_lib.analysis import spanning_trees as trees
from coref_lib.analysis.spanning_trees import Described, describe_spans
from coref_lib.documents.document import Chains, Coreference, Document, Span
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import InputError, quoted

KINDS = ("recall", "precision")
CATEGORIES = ("both name", "mixed", "both noun", "I/you/we", "he/she", "it/they", "misc")
CAUSES = {
    "recall": ("not extracted", "unresolved", "wrong antecedent"),
    "precision": ("false anaphor", "wrong antecedent"),
}
_OF_PRONOUN = {form: name for name in CATEGORIES[3:6] for form in name.lower().split("/")}
CHANGES = ("same", "changed", "new", "fixed")


class Error(NamedTuple):
    """One error, as a row of the report's `errors/` has it."""

    system: str
    document: str
    kind: str
    category: str
    cause: str
    anaphor_start: int
    anaphor_end: int
    anaphor_text: str
    anaphor_type: str
    anaphor_head: str
    antecedent_start: int
    antecedent_end: int
    antecedent_text: str
    antecedent_type: str
    antecedent_head: str
    sentence_distance: int
    word_distance: int
    score: float | None
    also_in: tuple[str, ...] = ()  # the other systems of the analysis that made it

    @property
    def identity(self) -> tuple[object, ...]:
        # Two systems that fail to resolve a mention err alike, whichever link their trees pick.
        link = (self.antecedent_start, self.antecedent_end) if self.kind == "precision" else ()
        return self.document, self.kind, self.anaphor_start, self.anaphor_end, *link


@dataclass(frozen=True)
class SystemOutput:
    """What is known of a system's work on one document."""

    system: str
    coreference: Coreference
    scores: trees.PairScores | None = None
    extracted: Collection[Span] = ()  # the mentions that it considered, beyond those in its chains


class Findings(NamedTuple):
    errors: list[Error]  # in text order
    bounds: Counter[tuple[str, str]]  # the edges of the spanning trees, by kind and category
    trees: dict[str, str]  # which tree each kind used
    edges: dict[str, list[trees.Edge]]  # of each kind's trees


def errors_where(**filters: str) -> str:
    """The address of some errors within a report. An empty filter is none."""
    return f"errors.html#{urlencode({name: value for name, value in filters.items() if value})}"


def error_ids(errors: Iterable[Error]) -> list[str]:
    """For addresses, of one system's errors in one document. No other error changes an id."""
    ids, seen = [], Counter[str]()
    for error in errors:
        seen[name := f"{error.kind}-{error.anaphor_start}-{error.anaphor_end}"] += 1
        ids.append(name if seen[name] == 1 else f"{name}.{seen[name]}")  # a key may repeat a span
    return ids


def category_of(anaphor: Described, antecedent: Described) -> str:
    if anaphor.is_pronoun:
        return _OF_PRONOUN[anaphor.type]
    types = {anaphor.type, antecedent.type}
    if not types <= {"name", "noun"}:
        return "misc"
    return "mixed" if len(types) == 2 else f"both {anaphor.type}"


def scores_of_links(coreference: Coreference) -> dict[tuple[Span, Span], float | None]:
    """By the later span and the earlier one. Of two links between them, the first counts."""
    links = reversed(coreference.links or ())
    return {(max(a, b), min(a, b)): score for a, b, score in links if b is not None}


def shared_spans(output: SystemOutput) -> set[Span]:
    """Two mentions with one span can be in two entities, of which the chains show only one."""
    counts = Counter(link.anaphor for link in output.coreference.links or ())
    return {span for chain in output.coreference.chains for span in chain if counts[span] > 1}


def links_fit(output: SystemOutput, excused: Collection[Span] = ()) -> bool:
    """Whether the links lie within the chains, and there are enough of them to span those."""
    chains = output.coreference.chains
    entity_of = {span: number for number, chain in enumerate(chains) for span in chain}
    links = [(a, b) for a, b, _ in output.coreference.links or () if b is not None]
    inside = sum(
        entity_of.get(a, -1) == entity_of.get(b) or a in excused or b in excused for a, b in links
    )
    return inside >= len(entity_of) - len(chains)


def _chooser(asked: str, output: SystemOutput) -> tuple[str, trees.Chooser]:
    """The tree that was asked for or, where the system gives too little for it, the next best."""
    if plugins.is_plugin(asked):
        return asked, _checked(asked)
    if asked == "distance":
        return asked, trees.by_distance
    if asked == "links" and output.coreference.links is not None:
        links: dict[Span, set[Span]] = {}
        for anaphor, antecedent in scores_of_links(output.coreference):
            links.setdefault(anaphor, set()).add(antecedent)
        name, fallback = _chooser("scores", output)
        if links_fit(output):
            name = asked
        elif links:
            name = f"{asked} and {name}"
        return name, trees.by_links(links, fallback)
    if asked != "accessibility" and output.scores is not None:
        return "scores", trees.by_scores(output.scores)
    return "accessibility", trees.by_accessibility


def _checked(name: str) -> trees.Chooser:
    def checked(anaphor: Described, earlier: trees.Earlier) -> Described:
        chosen = plugins.call(name, anaphor, tuple(earlier.mentions))
        if not isinstance(chosen, Described) or earlier.at.get(chosen.span) != chosen:
            raise InputError(f"the tree {quoted(name)} must return one of the earlier mentions")
        return chosen

    return checked


def _anaphors(chains: Chains) -> set[Span]:
    return {span for chain in chains for span in sorted(set(chain))[1:]}


def _causes(key: Chains, output: SystemOutput) -> Callable[[str, Span], str]:
    response = output.coreference.chains
    extracted = {*output.extracted, *(span for chain in response for span in chain)}
    extracted.update(link.anaphor for link in output.coreference.links or ())
    resolvable = _anaphors([[span for span in chain if span in extracted] for chain in key])
    anaphoric, resolved = _anaphors(key), _anaphors(response)

    def cause(kind: str, anaphor: Span) -> str:
        if kind == "precision":
            return "wrong antecedent" if anaphor in anaphoric else "false anaphor"
        if anaphor not in resolvable:
            return "not extracted"
        return "wrong antecedent" if anaphor in resolved else "unresolved"

    return cause


def _errors(
    document: Document, key: Chains, output: SystemOutput, kind: str, edges: list[trees.Edge]
) -> Iterator[Error]:
    cause, last = _causes(key, output), len(document.words) - 1
    given = scores_of_links(output.coreference)
    for anaphor, antecedent, _ in (edge for edge in edges if edge.is_error):
        a, b = anaphor.span, antecedent.span
        sentences = [document.sentence_of[min(span.start, last)] for span in (a, b) if last >= 0]
        if (score := given.get((a, b))) is None and output.scores:
            score = output.scores(a, [b]).get(b)
        about = output.system, document.id, kind, category_of(anaphor, antecedent), cause(kind, a)
        ends = (it for m in (anaphor, antecedent) for it in (*m.span[:2], m.text, m.type, m.head))
        distances = sentences[0] - sentences[1] if sentences else 0, a.start - b.start
        yield Error._make((*about, *ends, *distances, score, ()))


def find_errors(
    document: Document,
    key: Chains,
    outputs: Sequence[SystemOutput],
    recall_tree: str = "scores",
    precision_tree: str = "links",
) -> list[Findings]:
    """The findings for each system, each error marked with the others that share it."""
    sides = [key, *(output.coreference.chains for output in outputs)]
    described = describe_spans(document, (s for side in sides for chain in side for s in chain))
    gold, *responses = ([[described[s] for s in sorted(set(c))] for c in side] for side in sides)
    walks = (trees.recall_edges, recall_tree), (trees.precision_edges, precision_tree)
    found = []
    for output, response in zip(outputs, responses, strict=True):
        findings = Findings([], Counter(), {}, {})
        for kind, (edges_of, asked) in zip(KINDS, walks, strict=True):
            findings.trees[kind], choose = _chooser(asked, output)
            edges = edges_of(gold, response, choose)
            findings.bounds.update((kind, category_of(*edge[:2])) for edge in edges)
            findings.errors.extend(_errors(document, key, output, kind, edges))
            findings.edges[kind] = edges
        findings.errors.sort(key=lambda error: (error.anaphor_start, error.anaphor_end))
        found.append(findings)
    made = {o.system: {e.identity for e in f.errors} for o, f in zip(outputs, found, strict=True)}
    for findings in found:
        findings.errors[:] = [
            e._replace(also_in=tuple(s for s in made if s != e.system and e.identity in made[s]))
            for e in findings.errors
        ]
    return found


class Fate(NamedTuple):
    name: str  # one of CHANGES
    before: list[Error]
    after: list[Error]

    @property
    def counted(self) -> list[Error]:
        """The later system's errors, or those that it no longer makes."""
        return self.after or self.before

    def other_error(self, error: Error) -> str:
        """Where both systems make this error of a changed anaphor, what else the first has."""
        if self.name != "changed" or all(it.identity != error.identity for it in self.before):
            return ""
        (kind,) = {*KINDS} - {error.kind}
        had, has = (any(it.kind == kind for it in side) for side in (self.before, self.after))
        return f"another {kind} error" if had and has else f"{'a' if had else 'no'} {kind} error"


def _by_anaphor(errors: Iterable[Error]) -> defaultdict[tuple[int, int], list[Error]]:
    found = defaultdict(list)
    for error in errors:
        found[error.anaphor_start, error.anaphor_end].append(error)
    return found


def changes_between(before: Sequence[Error], after: Sequence[Error]) -> list[Fate]:
    """In one document, for each mention that either gets wrong. A fixed one has no error left."""
    old, new, changes = _by_anaphor(before), _by_anaphor(after), []
    for anaphor in sorted({*old, *new}):
        was, now = ({error.identity for error in side[anaphor]} for side in (old, new))
        name = "same" if was == now else "changed" if was and now else "new" if now else "fixed"
        changes.append(Fate(name, old[anaphor], new[anaphor]))
    return changes
