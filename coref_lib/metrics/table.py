"""Scores for people and for programs."""

from collections.abc import Sequence
from dataclasses import dataclass

from coref_lib.metrics.result import Result, compare
from coref_schemas.stored import Json

LABELS = {
    "mentions": "Mentions",
    "muc": "MUC",
    "bcub": "B³",
    "ceafm": "CEAF-m",
    "ceafe": "CEAF-e",
    "blanc": "BLANC",
    "lea": "LEA",
    "conll": "CoNLL F1",
}


@dataclass(frozen=True)
class Detail:
    """What to give beyond the totals."""

    slices: Sequence[str] = ()
    per_document: bool = False
    bootstrap: int = 0
    seed: int = 0

    @property
    def needs_documents(self) -> bool:
        return bool(self.slices or self.per_document or self.bootstrap)


def _figures(result: Result, bootstrap: int, seed: int) -> Json:
    figures: Json = {
        "conll_f1": result.conll_f1,
        "metrics": {name: score._asdict() for name, score in result.metrics.items()},
        "counts": {name: counts.terms() for name, counts in result._total.counts.items()},
        "documents": result._total.documents,
    }
    if bootstrap:
        figures["intervals"] = result.intervals(bootstrap, seed)
    return figures


def score_summary(result: Result, detail: Detail) -> Json:
    summary = _figures(result, detail.bootstrap, detail.seed) | {"signature": result.signature}
    if detail.slices:
        summary["slices"] = {
            by: {
                v: _figures(r, detail.bootstrap, detail.seed) for v, r in result.slices(by).items()
            }
            for by in detail.slices
        }
    if detail.per_document:
        summary["per_document"] = {n: _figures(r, 0, 0) for n, r in result.documents().items()}
    return summary


def comparison_summary(first: Result, second: Result, trials: int, seed: int) -> Json:
    """The first system's scores as `score` gives them, each with its p-value and the other's."""
    a, b = (score_summary(result, Detail()) for result in (first, second))
    p = compare(first, second, trials, seed)
    signature = max(first.signature, second.signature, key=len)  # says if either had gold mentions

    def difference(name: str) -> dict[str, float]:
        f1_a, f1_b = _f1(a, name), _f1(b, name)
        return {"f1_a": f1_a, "f1_b": f1_b, "difference": f1_b - f1_a, "p_value": p[name]}

    metrics = {name: score | difference(name) for name, score in a["metrics"].items()}
    signed = {"signature": f"trials:{trials}|seed:{seed}|{signature}"}
    return a | signed | {"metrics": metrics, "conll": difference("conll"), "a": a, "b": b}


def _f1(figures: Json, name: str) -> float:
    return figures["conll_f1"] if name == "conll" else figures["metrics"][name]["f1"]


def percent(fraction: float) -> str:
    return f"{100 * fraction:.2f}"


def p_value(p: float, digits: int = 3) -> str:
    """With its sign, and never as zero, which no test can show."""
    least = 10**-digits
    return f"< {least:.{digits}f}" if round(p, digits) < least else f"= {p:.{digits}f}"


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A table with its first column to the left and the others to the right."""
    rows = [[cell if cell.isprintable() else repr(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows)
    return "\n".join("  ".join(line).rstrip() for line in lines)


def _interval(figures: Json, name: str) -> list[str]:
    return [" to ".join(map(percent, figures["intervals"][name]))] if "intervals" in figures else []


def _breakdown(title: str, groups: Json) -> str:
    names = "muc", "bcub", "ceafe", "lea", "conll"
    rows = [
        [value, str(f["documents"]), *(percent(_f1(f, n)) for n in names), *_interval(f, "conll")]
        for value, f in groups.items()
    ]
    heading = [title, "Documents", *(LABELS[name] for name in names), "95% interval"]
    return aligned([heading[: len(rows[0])], *rows])


def score_table(summary: Json) -> str:
    rows = [
        [LABELS[name], *map(percent, score.values()), *_interval(summary, name)]
        for name, score in summary["metrics"].items()
    ]
    rows.append(
        [LABELS["conll"], "", "", percent(summary["conll_f1"]), *_interval(summary, "conll")]
    )
    heading = ["", "Recall", "Precision", "F1", "95% interval"][: len(rows[0])]
    tables = [_breakdown(by, groups) for by, groups in summary.get("slices", {}).items()]
    if "per_document" in summary:
        tables.insert(0, _breakdown("Document", summary["per_document"]))
    return "\n\n".join([*tables, aligned([heading, *rows]), summary["signature"]])


def comparison_table(summary: Json) -> str:
    rows = [["", "A", "B", "B − A", "p"]]
    for name, row in (summary["metrics"] | {"conll": summary["conll"]}).items():
        scores = percent(row["f1_a"]), percent(row["f1_b"]), f"{100 * row['difference']:+.2f}"
        rows.append([LABELS[name], *scores, p_value(row["p_value"], 4).removeprefix("= ")])
    return f"{aligned(rows)}\n\n{summary['signature']}"
