"""The resolver in a spaCy pipeline, as `nlp.add_pipe("coref_beam")`. spaCy finds it by itself."""

from collections.abc import Iterable, Iterator
from inspect import Parameter, Signature
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

from coref_lib.resolver import Resolved, Resolver
from coref_schemas.settings import Options

_PREFIX = "coref_clusters_"  # as in spaCy's own experimental resolver


class _Component:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        Doc.set_extension("resolved_text", default=None, force=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Component, (self._resolver,)  # so that its new process has the extension too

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
            doc.char_span(m.start, m.end, entity.type or 0, alignment_mode="expand")
            for m in entity.mentions
        ]
        confidences = [mention.confidence for mention in entity.mentions]
        about = {"name": entity.name, "type": entity.type, "confidences": confidences}
        key = f"{_PREFIX}{number}"
        doc.spans[key] = SpanGroup(doc, name=key, attrs=about, spans=spans)
    doc._.resolved_text = resolved.resolved_text
    return doc


def make_component(nlp: Language, name: str, **config: Any) -> _Component:
    return _Component(Resolver.load(**config))


# spaCy checks a config against the factory's signature, which must therefore name each option.
_DEFAULTS: dict[str, Any] = dict.fromkeys(["model", *Options.model_fields])
_DEFAULTS |= {"plugins": [], "replace_pronouns": True}
make_component.__signature__ = Signature(  # type: ignore[attr-defined]
    [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in ("nlp", "name", *_DEFAULTS)]
)
Language.factory("coref_beam", assigns=["doc.spans"], default_config=_DEFAULTS, func=make_component)
