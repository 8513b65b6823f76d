"""Going on from a bundled model."""

from benchmarks.harness import Bench, conll_f1, coref


def adapting(bench: Bench) -> None:
    """CoNLL F1 on LitBank's last 10 books after its first 20, alone and from a bundled model."""
    books = sorted((bench.corpora / "litbank").glob("*.conll"))
    key, out, model = (bench.folder / name for name in ("books.conll", "p.conll", "adapted"))
    key.write_text("\n".join(book.read_text() for book in books[-10:]))

    def report(name: str, used: object) -> None:
        coref("predict", key, "--model", used, "--with-singletons", "--out", out, "--overwrite")
        kept, dropped = (conll_f1(key, out, "--singletons", it) for it in ("keep", "drop"))
        print(f"{name}: {kept:.2f} with singletons, {dropped:.2f} without", flush=True)

    report("fast", "fast")
    report("balanced", "balanced")
    for options in ((), ("--from", "fast"), ("--from", "balanced")):
        run = coref(
            "train", *books[:20], *options, "--with-singletons", "--out", model, "--overwrite"
        )
        report(f"train {' '.join(options)} ({run})", model)
