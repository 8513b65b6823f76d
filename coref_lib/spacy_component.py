"""The resolver in a spaCy pipeline, as `nlp.add_pipe("coref_beam")`. spaCy finds it by itself."""

from collections.abc import Iterable, Iterator
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

from coref_lib.resolver import Resolved, Resolver

_PREFIX = "coref_clusters_"  # as in spaCy's own experimental resolver


class _Component:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    def __call__(self, doc: Doc) -> Doc:
        return _filled(doc, self._resolver.resolve(doc.text))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        docs, again = tee(docs)
        return map(_filled, docs, self._resolver.resolve_many(doc.text for doc in again))


def _filled(doc: Doc, resolved: Resolved) -> Doc:
    for key in [key for key in doc.spans if key.startswith(_PREFIX)]:
        del doc.spans[key]
    for number, entity in enumerate(resolved.entities, 1):
        spans = [
            doc.char_span(*m[:2], entity.type, alignment_mode="expand") for m in entity.mentions
        ]
        confidences = [mention.confidence for mention in entity.mentions]
        about = {"name": entity.name, "type": entity.type, "confidences": confidences}
        key = f"{_PREFIX}{number}"
        doc.spans[key] = SpanGroup(doc, name=key, attrs=about, spans=spans)
    Doc.set_extension("resolved_text", default=None, force=True)
    doc._.resolved_text = resolved.resolved_text
    return doc


@Language.factory(
    "coref_beam",
    assigns=["doc.spans"],
    default_config={"model": None, "min_confidence": None, "style": "replace"},
)
def make_component(
    nlp: Language, name: str, model: str | None, min_confidence: float | None, style: str
) -> _Component:
    return _Component(Resolver.load(model, min_confidence=min_confidence, style=style))
