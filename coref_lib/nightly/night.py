"""Each document's counts tonight and in the baseline, and the errors that differ."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from urllib.parse import urlencode

from coref_lib.analysis.analyser import Examined
from coref_lib.analysis.errors import Error, Fate, Findings, changes_between, error_ids
from coref_lib.analysis.shown_text import as_shown
from coref_lib.analysis.summary import PageEntry
from coref_lib.documents.document import Document
from coref_lib.nightly.figures import Counted, Figure, counts_of, figures_of
from coref_lib.nightly.outcome import ChangedError, Changes
from coref_lib.runtime.stored_files import fingerprint

_EXAMPLES, _OF_A_DOCUMENT, _CONTEXT, _LONGEST = 200, 20, 20, 80
_LISTED = "new", "changed", "fixed"


class RankedError(NamedTuple):
    rank: tuple[int, str, int]  # the most changed document first; last, the anaphor's place
    error: ChangedError  # its link lacks the page


@dataclass
class Differences:
    """Between the baseline's errors and tonight's. They add, and keep only the first examples."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: list[RankedError] = field(default_factory=list)

    def __iadd__(self, other: "Differences") -> "Differences":
        self.counts.update(other.counts)
        if other.examples:
            ranked = sorted([*self.examples, *other.examples], key=lambda example: example.rank)
            kinds = ([e for e in ranked if e.error.change == kind] for kind in _LISTED)
            self.examples = [example for examples in kinds for example in examples[:_EXAMPLES]]
        return self

    def in_order(self) -> list[RankedError]:
        return sorted(self.examples, key=lambda example: example.rank)

    def linked_to(self, pages: Sequence[PageEntry]) -> Changes:
        page_of, linked = {page.name: page.path for page in pages}, []
        for _, error in self.in_order():
            if error.document in page_of:
                linked.append(replace(error, link=page_of[error.document] + error.link))
        return Changes(self.counts["new"], self.counts["fixed"], linked, self.counts["changed"])


class NightlyDocument(NamedTuple):
    digest: str  # of the key's name, words and chains
    systems: list[Counted]  # the baseline, if there is one, and then tonight


class CountedSet(NamedTuple):
    data: str  # a fingerprint of the key's names, words and chains, however its files are laid out
    figures: list[Figure]
    fields: list[str]  # by which it could be sliced
    differences: Differences
    documents: str  # the path of a table of each one's counts

    @classmethod
    def of(
        cls, name: str, found: list[NightlyDocument], differences: Differences, path: str, seed: int
    ) -> "CountedSet":
        """The documents are in order of name."""
        tonight = [document.systems[-1] for document in found]
        before = [document.systems[0] for document in found] if found[0].systems[1:] else None
        fields = sorted({slice.partition("=")[0] for d in tonight for slice in d.slices})
        data = fingerprint(sorted(document.digest for document in found))
        return cls(data, figures_of(name, tonight, before, seed), fields, differences, path)


def count_night(examined: Examined, fields: Sequence[str]) -> tuple[NightlyDocument, Differences]:
    key, found = examined.paired.record, examined.findings
    document = key.document
    slices = [f"{f}={document.metadata[f]}" for f in fields if f in document.metadata]
    counted = [
        Counted(document.id, slices, counts_of(result._total, findings))
        for result, findings in zip(examined.results, found, strict=True)
    ]
    differences = _differences(document, *found) if found[1:] else Differences()
    digest = fingerprint([document.id, document.words, sorted(key.coreference.chains)])
    return NightlyDocument(digest, counted), differences


def _differences(document: Document, baseline: Findings, tonight: Findings) -> Differences:
    changes, differences = changes_between(baseline.errors, tonight.errors), Differences()
    every = [*baseline.errors, *tonight.errors]
    ids = dict(zip(every, error_ids(baseline.errors) + error_ids(tonight.errors), strict=True))
    for name in _LISTED:
        errors = [(it, error) for it in changes if it.name == name for error in it.counted]
        differences.counts[name] = len(errors)
        for change, error in errors[:_OF_A_DOCUMENT]:
            rank = -len(errors), document.id, error.anaphor_start
            example = _example(document, change, error, ids[error])
            differences.examples.append(RankedError(rank, example))
    return differences


def _example(document: Document, change: Fate, error: Error, id: str) -> ChangedError:
    at = min(error.anaphor_start, len(document.words) - 1)
    start, end = document.sentences[document.sentence_of[at]]
    sentence = " ".join(document.words[max(start, at - _CONTEXT) : min(end, at + _CONTEXT)])
    return ChangedError(
        *(change.name, error.document, error.system, error.kind, error.category),
        *(_short(error.anaphor_text), _short(error.antecedent_text), as_shown(sentence)),
        link="#" + urlencode({"system": error.system, "error": id}),
        was=_what_it_was(error, change) if change.after else "",
    )


def _what_it_was(error: Error, change: Fate) -> str:
    if other := change.other_error(error):
        return f"the same, with {other} beside it"
    return ", and ".join(
        f"a {it.kind} error → {_short(it.antecedent_text)}" for it in change.before
    )


def _short(mention: str) -> str:
    return as_shown(mention)[:_LONGEST]
