"""Looking at one document: what each system did, and where it went wrong."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from coref_lib.analysis.errors import Findings, SystemOutput, find_errors
from coref_lib.documents.document import Record
from coref_lib.metrics.document_score import score_responses
from coref_lib.metrics.pairing import Paired
from coref_lib.metrics.result import Result
from coref_lib.runtime.errors import InputError
from coref_schemas.settings import Settings

if TYPE_CHECKING:  # without a model, an analysis loads no kernels
    from coref_lib.analysis.model_view import ModelView
    from coref_lib.models.model import Model


class Examined(NamedTuple):
    """Each list has an entry for each system."""

    paired: Paired
    results: list[Result]
    outputs: list[SystemOutput]
    findings: list[Findings]
    views: list["ModelView | None"]


@dataclass(frozen=True)
class Analyser:
    systems: dict[str, "Model | None"]  # by name, each with its model if that is known
    settings: Settings
    explains: bool = False

    def examine(self, paired: Paired) -> Examined:
        key, responses = paired
        views = list(map(self._view, self.systems.values(), [key] * len(responses), responses))
        outputs = [
            view.output(name, r.coreference) if view else SystemOutput(name, r.coreference)
            for name, view, r in zip(self.systems, views, responses, strict=True)
        ]
        parsed = (r.document for r in (key, *responses) if r.document.syntax)
        syntax = next((d for d in parsed if len(d.words) == len(key.document.words)), key.document)
        document = key.document.with_syntax_of(syntax)
        trees = self.settings.recall_tree, self.settings.precision_tree
        findings = find_errors(document, key.coreference.chains, outputs, *trees)
        return Examined(paired, score_responses(paired, self.settings), outputs, findings, views)

    def _view(self, model: "Model | None", key: Record, response: Record) -> "ModelView | None":
        if model is None:
            return None
        from coref_lib.analysis.model_view import adds_to, view_of

        if not (self.explains or adds_to(model, response.coreference)):
            return None
        try:
            return view_of(model, key, response, self.settings.parser)
        except InputError as error:
            raise InputError(f"--model: {error.cause}") from None
