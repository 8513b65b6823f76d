"""A trained network in ONNX Runtime, from documents to each span's ranked candidates."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import joblib
import numpy as np

from coref_lib.documents.document import Document
from coref_lib.encoder.graph_cache import adapted_folder
from coref_lib.encoder.model_file import TrainedNetwork
from coref_lib.encoder.network import SCORE_TAGS, SCORE_TYPES, Network, Spans
from coref_lib.encoder.ranking import Ranking
from coref_lib.encoder.sessions import OnnxNetwork
from coref_lib.encoder.subwords import Vocabulary, subwords_of, windows_of
from coref_lib.runtime.arrays import Floats, Integers

Task = TypeVar("Task")
Done = TypeVar("Done")
_NO_SPANS = np.zeros((0, 2), np.int64)


def _in_order(by_window: dict[int, Done]) -> list[Done]:
    """It takes them out, so that their memory is freed once they are joined."""
    return [by_window.pop(number) for number in sorted(by_window)]


class Ranker:
    """Threads may share one."""

    def __init__(
        self,
        trained: TrainedNetwork,
        copy: str | None,  # a folder with the encoder, in place of the model's own
        device: str = "cpu",
        threads: int | None = None,
        *,
        in_integers: bool = True,  # on a CPU
        caches: bool = True,
    ) -> None:
        about = trained.description
        self._threads = (threads or joblib.cpu_count()) if device == "cpu" else 1
        self._schemes, self._has_types, self._window = about.schemes, about.has_types, about.window
        self._has_tags = about.has_tags
        with adapted_folder(trained, copy, in_integers and device == "cpu", caches) as path:
            vocabulary = Vocabulary.for_model(path, about)
            # A session's number of threads is fixed when it is opened.
            self._by_threads = {
                count: OnnxNetwork.open(path, vocabulary, device, count)
                for count in {1, self._threads}
            }
        self.network = self._by_threads[1]

    def rank(
        self, documents: Sequence[Document], given: Sequence[Integers] | None = None
    ) -> list[Ranking]:
        """`given` has each document's mentions, under the setting `gold_mentions`."""
        vocabulary, limit = self.network.vocabulary, self.network.vocabulary.limit
        texts = {n: subwords_of(d, vocabulary) for n, d in enumerate(documents) if d.words}
        size = min(self._window, limit)
        owned = [(n, w) for n, text in texts.items() for w in windows_of(text, size, limit)]
        windows = [window for _, window in owned]
        parts: list[dict[int, Spans]] = [{} for _ in documents]
        tags: list[dict[int, Floats]] = [{} for _ in documents]

        def find_spans(network: Network, batch: list[int]) -> None:
            for number, states in network.states(windows, batch):
                owner, window = owned[number]
                known = _NO_SPANS if given is None else given[owner]
                found = network.spans(states, window, known, given is None)
                parts[owner][number] = found.spans
                if self._has_tags:
                    (tags[owner][number],) = network.run(SCORE_TAGS, found.words)

        def rank_spans(network: Network, owner: int) -> Ranking:
            ranking = self._ranking(network, _in_order(parts[owner]), given is not None)
            own = _in_order(tags[owner])
            return ranking._replace(tags=np.concatenate(own)) if own else ranking

        self._on_all_threads(find_spans, self.network.batches(windows))
        return self._on_all_threads(rank_spans, range(len(documents)))

    def _ranking(self, network: Network, parts: list[Spans], are_mentions: bool) -> Ranking:
        if not any(len(part.starts) for part in parts):
            logits, scores = np.zeros((0, self._schemes)), np.zeros((0, 2))
            return Ranking(_NO_SPANS, _NO_SPANS[:, 0], logits, _NO_SPANS, scores)
        spans = network.joined(parts)
        parts.clear()
        blocks = [(b.shortlist, b.scores[0]) for b in network.arcs(spans, are_mentions)]
        antecedents, scores = map(np.concatenate, zip(*blocks, strict=True))
        types = np.exp(network.run(SCORE_TYPES, spans.vectors)[0]) if self._has_types else None
        bounds = np.stack([spans.starts, spans.ends], 1)
        return Ranking(bounds, spans.heads, spans.logits, antecedents, scores, types)

    def _on_all_threads(
        self, work: Callable[[Network, Task], Done], tasks: Sequence[Task]
    ) -> list[Done]:
        """A task for each thread keeps the cores busier than one task for them all."""
        if not 1 < self._threads <= len(tasks):
            return [work(self._by_threads[self._threads], task) for task in tasks]
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(partial(work, self.network), tasks))
