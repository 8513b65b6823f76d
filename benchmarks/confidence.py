"""How far the bundled models can be trusted: their confidence, their edits and their types."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import Bench
from coref_lib.resolver import Resolver
from coref_schemas import ENGLISH_NAMES
from coref_schemas.settings import Options
from tests.entities import judging

_LEAST = 0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, None  # the last is the model's own
_PLOT = Path(__file__).parents[1] / "docs/images/confidence.png"
_LIKE_OURS = {"substance": "object", "plant": "object"}
_MARK = re.compile(r"\((\d+)-([a-z]+)[^()]*(\))?|(\d+)\)")


def confidence(bench: Bench) -> None:
    """On OntoGUM dev as raw text. This also draws docs/images/confidence.png."""
    from matplotlib.figure import Figure

    keys = judging.rows_of(bench.ontogum("dev-text.jsonl"))
    figure = Figure(figsize=(9, 4), layout="constrained")
    curves, bins = figure.subplots(1, 2)
    bins.plot([0, 1], [0, 1], color="lightgrey")
    for model in ENGLISH_NAMES:
        results = list(Resolver.load(model).resolve_many(key["text"] for key in keys))
        edits = {
            least: [replace(r._parts, options=Options(min_confidence=least)).edits for r in results]
            for least in _LEAST
        }
        points = {least: judging.right_and_covered(keys, edits[least]) for least in _LEAST}
        print(model, "right/covered:", *("{}: {:.1f}/{:.1f}".format(p, *points[p]) for p in points))
        pairs = zip(keys, results, edits[0], strict=True)
        outcomes = {"mentions": [], "edits": []}
        for key, result, own in pairs:
            outcomes["mentions"] += judging.mention_outcomes(key, result.entities)
            outcomes["edits"] += [(edit.confidence, judging.is_right(key, edit)) for edit in own]
        for name, found in outcomes.items():
            gaps = judging.mean_gaps(judging.reliability(found))
            print(
                "  {:,} {}: mean gap {:.3f} by size, {:.3f} plain".format(len(found), name, *gaps)
            )
        right, covered = zip(*map(points.get, _LEAST[:-1]), strict=True)
        (line,) = curves.plot(covered, right, ".-", label=model)
        curves.plot(*points[None][::-1], "o", color=line.get_color(), markersize=9)
        bins.plot(*judging.reliability(outcomes["mentions"]).T[:2], ".-", color=line.get_color())
    curves.set(
        xlabel="Pronouns covered, %", ylabel="Edits right, %", title="Edits; the dot is the default"
    )
    bins.set(xlabel="Confidence", ylabel="Share right", title="Mentions, in ten bins")
    curves.legend()
    figure.savefig(_PLOT, dpi=100)


def rewriting(bench: Bench) -> None:
    """The short texts whose allowed rewritings are listed."""
    paths = [
        p for p in (bench.corpora.parent / "cases/rewriting.jsonl", judging.OWN_CASES) if p.exists()
    ]
    for model in ENGLISH_NAMES:
        resolver = Resolver.load(model)
        for cases in map(judging.rows_of, paths):
            results = list(resolver.resolve_many(case["text"] for case in cases))
            harmless = sum(map(judging.is_allowed, cases, (r.resolved_text for r in results)))
            rewritten = sum(bool(result.edits) for result in results)
            print(
                f"{model}: of {len(cases)}, {rewritten} rewritten, {len(cases) - harmless} damaged"
            )


def _typed_spans(conllu: str, text: str) -> dict[tuple[int, int], str]:
    """GUM's mentions in one document, by their offsets in its text."""
    types, opened, at = {}, {}, 0
    for cells in (line.split("\t") for line in conllu.splitlines()):
        if cells[0].isdigit() and (start := text.find(cells[1], at, at + 80)) >= 0:
            at, marks = start + len(cells[1]), cells[9].partition("Entity=")[2].partition("|")[0]
            for entity, type, is_closed, closing in _MARK.findall(marks):
                if entity:
                    opened.setdefault(entity, []).append((start, _LIKE_OURS.get(type, type)))
                if (is_closed or closing) and opened.get(entity or closing):
                    first, type = opened[entity or closing].pop()
                    types[first, at] = type
    return types


def types(bench: Bench) -> None:
    """Against GUM dev, for each entity whose representative is one of its mentions."""
    texts = {key["id"]: key["text"] for key in judging.rows_of(bench.ontogum("dev-text.jsonl"))}
    documents = (bench.corpora / "gum/dev.conllu").read_text("utf-8").split("# newdoc id = ")[1:]
    for model in ENGLISH_NAMES:
        resolver, found, right = Resolver.load(model), Counter(), Counter()
        for document in documents:
            key = _typed_spans(document, text := texts[document.split()[0]])
            for entity in resolver.resolve(text).entities:
                if type := key.get((entity.representative.start, entity.representative.end)):
                    found.update(["all", entity.type])
                    right.update(["all", type] * (type == entity.type))
        print(model, {type: f"{right[type] / n:.0%} of {n}" for type, n in found.most_common()})
