"""The speed of scoring and of error analysis."""

from functools import partial
from statistics import median

from benchmarks.harness import FAST, Bench, coref, write_rows


def scoring(bench: Bench) -> None:
    """Scoring cort's output for OntoGUM dev, and the same many times over; the best of three."""
    sides = bench.ontogum("dev.conll"), bench.corpora / "peer/cort-latent.dev.conll"
    for times in (1, 10, 50, 100):
        files = [bench.repeated(side, times) for side in sides]
        run = min(coref("score", *files) for _ in range(3))
        print(f"{times:>3} times: {run}, {run.seconds / times:.3f} s a copy")


def analysis(bench: Bench) -> None:
    """Analysing cort's output for OntoGUM dev with its links, and the same many times over."""
    peer = bench.corpora / "peer/cort-latent.dev"
    given = (
        bench.ontogum("dev.conll"),
        peer.with_suffix(".dev.conll"),
        peer.with_suffix(".dev.antecedents"),
    )
    out = "--out", bench.folder / "report", "--overwrite"
    if bench.baseline:
        once = partial(coref, "analyze", *given[:2], "--antecedents", given[2], *out)
        ratios = [once().seconds / once(program=bench.baseline).seconds for _ in range(9)]
        print(f"{median(ratios):.2f} of the baseline's time, as the median of nine pairs")
    for times in (1, 50, 100):
        key, response, links = (bench.repeated(path, times) for path in given)
        run = coref("analyze", key, response, "--antecedents", links, *out)
        overview = (out[1] / "index.html").stat().st_size / 1000
        sizes = f"driver {run.driver_megabytes:.0f} MB, overview {overview:.0f} kB"
        print(f"{times:>3} times: {run}, {sizes}")


def large_entities(bench: Bench) -> None:
    """Analysing one document with an entity of 2,000 mentions, and of 20,000; the best of three."""
    sentences = ["Ada", "met", "a", "friend", "."], ["Then", "she", "left", "town", "."]
    for size in (20, 2000, 20_000):  # the first shows what starting takes
        places = [5 * n + n % 2 for n in range(size)]
        mentions = [[place, place] for place in places]
        document = {"id": "long", "sentences": sentences * (size // 2)}
        halves = [mentions[: size // 2 : 2], mentions[size // 2 :]]
        key = write_rows(bench.folder / "key.jsonl", [document | {"clusters": [mentions]}])
        split = write_rows(bench.folder / "split.jsonl", [document | {"clusters": halves}])
        coref("predict", key, *FAST, "--out", ours := bench.folder / "ours", "--overwrite")
        out = "--out", bench.folder / "report", "--overwrite"
        alone, explained = (
            min(coref("analyze", key, *system, *out) for _ in range(3))
            for system in ([split], [ours, *FAST])
        )
        print(f"{size:>6,} mentions: {alone}; with the model, {explained}")
