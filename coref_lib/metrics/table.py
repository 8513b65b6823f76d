"""Scores for people and for programs."""

from typing import Any

from coref_lib.metrics.counts import Statistics

LABELS = {
    "mentions": "Mentions",
    "muc": "MUC",
    "bcub": "B³",
    "ceafm": "CEAF-m",
    "ceafe": "CEAF-e",
    "blanc": "BLANC",
}


def score_table(statistics: Statistics) -> str:
    lines = [f"{'':<10}{'Recall':>8}{'Precision':>11}{'F1':>8}"]
    for name, (recall, precision, f1) in statistics.scores().items():
        lines.append(f"{LABELS[name]:<10}{100 * recall:8.2f}{100 * precision:11.2f}{100 * f1:8.2f}")
    lines.append(f"{'CoNLL F1':<29}{100 * statistics.conll_f1():8.2f}")
    return "\n".join(lines)


def score_summary(statistics: Statistics) -> dict[str, Any]:
    return {
        "conll_f1": statistics.conll_f1(),
        "metrics": {name: score._asdict() for name, score in statistics.scores().items()},
        "counts": {name: counts.terms() for name, counts in statistics.counts.items()},
        "documents": statistics.documents,
    }
