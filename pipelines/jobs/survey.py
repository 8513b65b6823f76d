"""`coref survey`: every bundled variant, trained and compared as in Table 8.28."""

from collections.abc import Sequence
from fnmatch import fnmatch
from importlib.resources import files
from typing import Any, NamedTuple

import yaml

from coref_lib.approaches import approach_for
from coref_lib.metrics.counts import CONLL_METRICS, Statistics
from coref_lib.metrics.resampling import p_values
from coref_lib.metrics.table import LABELS, aligned, percent
from coref_lib.runtime.errors import InputError
from coref_schemas.settings import Settings

from ..io.files import storage
from ..io.inputs.config import changed
from ..io.work.progress import say
from ..runners.runner import Runner
from .trials import Trial, Trials

_LEGEND = """F1 on dev after the last epoch{gold}, and seconds of training and scoring.
Thesis: its CoNLL F1 on CoNLL-2012 dev.
* differs from the row above, and † from the baseline, at p < 0.05."""


class Variant(NamedTuple):
    baseline: str | None = None
    thesis: float | None = None  # its CoNLL F1 there


def _bundled(name: str) -> Any:
    return yaml.safe_load((files("coref_configs") / f"{name}.yaml").read_text(encoding="utf-8"))


def _row(variant: Variant, done: dict[str, Trial], seed: int) -> list[str]:
    *earlier, name = done
    rivals = {"*": earlier[-1] if earlier else None, "†": variant.baseline}
    p = {
        mark: p_values(done[name].documents, done[rival].documents, 10_000, seed)
        for mark, rival in rivals.items()
        if rival in earlier
    }
    total = sum(done[name].documents, Statistics())
    f1 = {metric: total[metric].score().f1 for metric in CONLL_METRICS} | {
        "conll": total.conll_f1()
    }
    cells = [percent(f1[m]) + "".join(k for k in p if p[k][m] < 0.05).ljust(2) for m in f1]
    thesis = "–" if variant.thesis is None else f"{variant.thesis:.2f}"
    return [name, *cells, f"{done[name].seconds:.0f}", thesis, variant.baseline or "–"]


def survey(
    runner: Runner, out: str, settings: Settings, only: Sequence[str] = (), overwrite: bool = False
) -> tuple[str, int]:
    variants = {name: Variant(**about) for name, about in _bundled("survey").items()}
    for pattern in only:
        if not any(fnmatch(name, pattern) for name in variants):
            raise InputError(f"--only {pattern} matches none of {', '.join(variants)}")
    names = [name for name in variants if not only or any(fnmatch(name, p) for p in only)]
    base = settings.of_model()
    models = [changed(base, _bundled(f"approaches/{name}"), name) for name in names]
    for model in models:
        approach_for(model)
    trials = Trials(runner, out, settings, overwrite)
    rows = [
        [
            "Variant",
            *(LABELS[m] for m in (*CONLL_METRICS, "conll")),
            "Seconds",
            "Thesis",
            "Baseline",
        ]
    ]
    done: dict[str, Trial] = {}
    for name, model in zip(names, models, strict=True):
        done[name] = trials.run(model)
        rows.append(_row(variants[name], done, settings.seed))
        say(f"{len(done)} of {len(names)}: {name}, {rows[-1][4].strip()} in {rows[-1][5]} s")
    text = f"{aligned(rows)}\n\n{_LEGEND.format(gold=base.gold_label)}"
    storage.write(storage.join(out, "survey.txt"), f"{text}\n".encode())
    return text, trials.rejected
