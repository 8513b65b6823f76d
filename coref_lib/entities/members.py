"""The mentions of all of a document's chains, as columns."""

from collections import Counter
from functools import cached_property
from itertools import accumulate, chain, pairwise, takewhile

import numpy as np

from coref_lib.documents.document import NODE_STEP, Coreference, Document, Span
from coref_lib.entities.name_spans import Name, name_in
from coref_lib.mentions import lexicon


class Members:
    """One chain after another."""

    def __init__(self, document: Document, coreference: Coreference) -> None:
        self.document, nodes = document, coreference.heads
        sizes = list(map(len, coreference.chains))
        self.of_entity = [range(*pair) for pair in pairwise([0, *accumulate(sizes)])]
        self.entities = np.repeat(np.arange(len(sizes)), sizes)
        self.spans = list(chain.from_iterable(coreference.chains))
        known = zip(self.spans, map(nodes.get, self.spans), strict=True)
        self.heads = [span.end - 1 if node is None else node // NODE_STEP for span, node in known]
        if tags := document.tags:
            for member, head in enumerate(self.heads):
                if tags[head][:2] != "NN" and self.spans[member].end - self.spans[member].start > 1:
                    self.heads[member] = _mended_head(tags, self.spans[member], head)
        self.kinds = list(map(self._kind, self.spans, self.heads))

    @cached_property
    def pronoun_uses(self) -> Counter[tuple[int, str | None]]:
        """By entity, and by he, she and so on."""
        forms = (self.document.words[head].lower() for head in self.heads)
        return Counter(zip(self.entities.tolist(), map(lexicon.PRONOUNS.get, forms), strict=True))

    def name_of(self, member: int) -> Name:
        return name_in(self.document, self.spans[member], self.heads[member], self.kinds[member])

    def _kind(self, span: Span, head: int) -> str:
        word, tags = self.document.words[head], self.document.tags
        if span.end - span.start == 1 and word != "US":
            if word.lower() in lexicon.PRONOUNS:
                return "pronoun"
            if word.lower() in lexicon.DEMONSTRATIVES:
                return "demonstrative"
        if tags is None:
            return "name" if word[:1].isupper() else "noun"
        return "name" if tags[head][:3] == "NNP" else "verb" if tags[head][:2] == "VB" else "noun"


def _mended_head(tags: list[str], span: Span, head: int) -> int:
    """A wrong parse can head a noun phrase by its "my", or by a verb in its relative clause."""
    if tags[head][:2] not in ("VB", "PR"):
        return head
    words = range(span.start, span.end)
    first = next((word for word in words if tags[word][:2] not in ("DT", "PR", "JJ")), head)
    run = takewhile(lambda word: tags[word][:2] == "NN", range(first, span.end))
    return max(run, default=head)
