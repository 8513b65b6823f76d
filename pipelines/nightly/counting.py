"""Each document's counts tonight and in the baseline, and the errors that differ."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from coref_lib.analysis.extraction import Findings
from coref_lib.document import Document
from coref_lib.metrics.documents import score_document
from coref_lib.nightly.figures import Counted, counts_of
from pipelines.analysis import Analyser, System
from pipelines.evaluation import Pairs, evaluate, pair_documents
from pipelines.runners.runner import Runner
from pipelines.unfinished import fingerprint
from schemas.settings import Settings

TONIGHT, BASELINE = "tonight", "baseline"
_EXAMPLES, _OF_A_DOCUMENT, _CONTEXT = 200, 20, 20


@dataclass
class Night:
    documents: list[tuple[str, list[Counted]]] = field(default_factory=list)  # with a key's digest
    changes: Counter[str] = field(default_factory=Counter)
    examples: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __iadd__(self, other: "Night") -> "Night":
        self.documents += other.documents
        self.changes.update(other.changes)
        ranked = sorted([*self.examples, *other.examples], key=lambda example: example["rank"])
        kinds = ([e for e in ranked if e["change"] == kind] for kind in ("new", "fixed"))
        self.examples = [example for examples in kinds for example in examples[:_EXAMPLES]]
        return self

    def counted(self, system: int) -> list[Counted]:
        return sorted((each[system] for _, each in self.documents), key=lambda d: d.document)

    @property
    def data(self) -> str:
        """A fingerprint of the key's names, words and chains, however its files are laid out."""
        return fingerprint(sorted(digest for digest, _ in self.documents))


def _changed(document: Document, findings: Findings, change: str) -> Iterator[dict[str, Any]]:
    errors = [(number, error) for number, error in enumerate(findings.errors) if not error.also_in]
    for number, error in errors:
        at = min(error.anaphor_start, len(document.words) - 1)
        start, end = document.sentences[document.sentence_of[at]]
        yield {
            "change": change,
            "rank": (-len(errors), document.id, number),
            **{name: getattr(error, name) for name in ("document", "system", "kind", "category")},
            "anaphor": error.anaphor_text[:80],
            "antecedent": error.antecedent_text[:80],
            "sentence": " ".join(
                document.words[max(start, at - _CONTEXT) : min(end, at + _CONTEXT)]
            ),
        }


def _count(task: int, pairs: Pairs, analyser: Analyser, fields: Sequence[str]) -> Night:
    night, rules = Night(), (analyser.settings.singletons, analyser.settings.match)
    for key, responses in pairs:
        document, found = key.document, analyser.examine(key, responses)[2]
        slices = [f"{f}={document.metadata[f]}" for f in fields if f in document.metadata]
        counted = []
        for response, findings in zip(responses, found, strict=True):
            result = score_document(document, key.coreference, response.coreference, *rules)
            counted.append(Counted(document.id, slices, counts_of(result._total, findings)))
        digest = fingerprint([document.id, document.words, sorted(key.coreference.chains)])
        added = Night([(digest, counted)])
        for change, findings in zip(("fixed", "new"), found if found[1:] else (), strict=False):
            examples = list(_changed(document, findings, change))
            added.changes[change] += len(examples)
            added.examples += examples[:_OF_A_DOCUMENT]
        night += added
    return night


def count_night(
    runner: Runner, key: Sequence[str], systems: Sequence[System], settings: Settings
) -> Night:
    """The systems are the baseline, if there is one, and then tonight's."""
    assert settings.nightly is not None
    responses = [runner.find_inputs([system.response]) for system in systems]
    rows, warnings = pair_documents(runner, runner.find_inputs(key), responses)
    analyser = Analyser(tuple(systems), settings, runner.scratch("analysis"))
    measure = partial(_count, analyser=analyser, fields=settings.nightly.fields)
    night = evaluate(runner, rows, measure, Night)
    night.warnings = [
        warning.removeprefix(f"{systems[-1].response} ")
        for warning in warnings
        if warning.startswith(systems[-1].response)
    ]
    return night
