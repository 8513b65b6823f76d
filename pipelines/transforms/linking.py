"""Linking summaries by Beam's own shuffles, for a pipeline that has no scratch folder of ours."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict

from coref_lib.corpus.bearers import Bearers, Evidence
from coref_lib.corpus.blocking import is_full
from coref_lib.corpus.linking import SAMPLE, evidence_for_short_names, key_of

_BY_KEY = tuple[str, Any]
COMMON = 10_000  # the summaries of a name that has more are matched where they are


class LinkSummaries(beam.PTransform):
    """From a document's key and a summary, to that key and the summary with its bearer's id."""

    def expand(self, summaries: Any) -> Any:
        parts = beam.Partition(lambda it, _: is_full(it[1]) + bool(it[1].known), 3)
        short, full, known = summaries | parts
        of_known = known | beam.MapTuple(lambda key, it: (key, (it, it.known)))
        of_full = ((full, ()) | "FullNames" >> _Round(), of_known) | "Settled" >> beam.Flatten()
        settled = of_full | beam.FlatMapTuple(lambda _, it: evidence_for_short_names(*it))
        of_short = (short, (settled,)) | "ShortNames" >> _Round()
        return (of_full, of_short) | beam.Flatten()


class _Round(beam.PTransform):
    def expand(self, given: Any) -> Any:
        summaries, settled = given
        asked = summaries | "ByName" >> beam.Map(lambda it: (key_of(it[1]), it)).with_output_types(
            _BY_KEY
        )
        own = asked | beam.MapTuple(lambda key, it: (key, Evidence(it[1], "")))
        evidence = (own, *settled) | "Evidence" >> beam.Flatten().with_output_types(_BY_KEY)
        samples = evidence | beam.combiners.Top.SmallestPerKey(SAMPLE)
        counts = asked | beam.combiners.Count.PerKey()
        common = AsDict(counts | "Common" >> beam.Filter(lambda it, most: it[1] > most, COMMON))
        shared = samples | "Shared" >> beam.Filter(lambda it, keys: it[0] in keys, common)
        in_place = asked | beam.ParDo(_MatchInPlace(), AsDict(shared))
        rare = asked | "Rare" >> beam.Filter(lambda it, keys: it[0] not in keys, common)
        grouped = (rare, samples) | beam.CoGroupByKey() | beam.FlatMap(_match_together)
        return (in_place, grouped) | beam.Flatten()


def _match_together(joined: Any) -> Iterator[Any]:
    _, (asked, (sample,)) = joined
    yield from _answers(asked, Bearers(sorted(sample))) if asked else ()


def _answers(asked: Iterable[Any], bearers: Bearers) -> Iterator[Any]:
    return ((document, (summary, bearers.id_of(summary))) for document, summary in asked)


class _MatchInPlace(beam.DoFn):
    def start_bundle(self) -> None:
        self._bearers: dict[str, Bearers] = {}

    def process(self, element: Any, samples: Mapping[str, Any]) -> Iterator[Any]:
        key, asked = element
        if key in samples:
            if key not in self._bearers:
                self._bearers[key] = Bearers(sorted(samples[key]))
            yield from _answers([asked], self._bearers[key])
