"""The speed of scoring."""

from benchmarks.harness import Bench, coref


def scoring(bench: Bench) -> None:
    """Scoring cort's output for OntoGUM dev, and the same many times over; the best of three."""
    sides = bench.ontogum("dev.conll"), bench.corpora / "peer/cort-latent.dev.conll"
    for times in (1, 10, 50, 100):
        files = [bench.repeated(side, times) for side in sides]
        run = min(coref("score", *files) for _ in range(3))
        print(f"{times:>3} times: {run}, {run.seconds / times:.3f} s a copy")
