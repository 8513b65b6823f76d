import tempfile
from pathlib import Path

import click

from benchmarks import (
    ablation,
    accurate,
    balanced,
    books,
    building_on,
    bundled,
    confidence,
    corpus,
    domains,
    evaluation,
    languages,
    losing_a_worker,
    peers,
    pronouns,
    resolver,
    scale,
    speed,
    structures,
    syntax,
    text,
)
from benchmarks.harness import Bench
from coref_lib.runtime.kernel_cache import may_go_without

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        resolver.training,
        speed.prediction,
        speed.stages,
        speed.start_up,
        speed.first_run,
        scale.scale,
        losing_a_worker.local_workers,
        losing_a_worker.flink,
        scale.driver_memory,
        scale.training_scale,
        resolver.kernels,
        resolver.mixing,
        resolver.approaches,
        structures.learning_curves,
        structures.roll_outs,
        ablation.ablation,
        bundled.bundled,
        bundled.singletons,
        building_on.adapting,
        domains.domains,
        domains.edits,
        books.speakers,
        books.novels,
        books.quotations,
        books.transcripts,
        confidence.confidence,
        confidence.rewriting,
        confidence.types,
        pronouns.gap,
        pronouns.winobias,
        balanced.balanced,
        balanced.links,
        balanced.balanced_speed,
        balanced.encoder_share,
        accurate.accurate,
        accurate.accurate_speed,
        accurate.accurate_long,
        languages.languages,
        syntax.syntax,
        peers.peers,
        text.raw_speed,
        text.raw_stages,
        text.outputs,
        text.short_rows,
        text.cores,
        corpus.joining,
        corpus.corpus_entities,
        corpus.linking_scale,
        text.long_document,
        evaluation.scoring,
        evaluation.analysis,
        evaluation.large_entities,
    )
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option(
    "--corpora",
    envvar="COREF_CORPORA",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that docs/development.md describes.  [default: $COREF_CORPORA]",
)
@click.option(
    "--baseline",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The coref command of another version, which `analysis` times beside this one.",
)
def main(names: tuple[str, ...], corpora: Path, baseline: Path | None) -> None:
    """Run the named benchmarks, or all of them."""
    may_go_without(10_000)  # so that a short run warms up, by compiling
    with tempfile.TemporaryDirectory() as folder:
        for name in names or BENCHMARKS:
            print(f"\n{name}: {BENCHMARKS[name].__doc__}", flush=True)
            BENCHMARKS[name](Bench(corpora.resolve(), Path(folder), baseline))


main()
