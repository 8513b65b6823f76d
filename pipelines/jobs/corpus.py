"""The first pass of training: from annotated documents to stored examples."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from coref_lib.approaches import approach_for
from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.documents.tally import Tally
from coref_lib.learning.examples import Labelled
from coref_lib.learning.sharding import default_shard_count
from coref_lib.runtime.errors import InputError
from coref_lib.syntax.parser import add_syntax
from coref_schemas.settings import ModelSettings, Settings

from ..io.inputs.parser_files import parser_named
from ..io.inputs.splits import Inputs, Split
from ..io.outputs.prepared import stored_or_extracted
from ..io.work.ledger import Ledger
from ..io.work.progress import announce_compiling
from ..io.work.stored_examples import Examples
from ..runners.in_process import without_beam
from ..runners.runner import Runner, mode_for

if TYPE_CHECKING:
    from apache_beam import PCollection

    from ..transforms.dead_letters import WriteErrors

# Most of training is in kernels, which share the cores without Beam. So a job may be this many
# times larger and still be small, unless it names a parser, which may be slow.
_LIGHTER = 4


class Corpus(NamedTuple):
    examples: Examples
    fingerprint: str
    tally: Tally
    ledger: Ledger
    needs_beam: bool

    def with_shard_count(self, settings: ModelSettings) -> ModelSettings:
        counts, per_shard = self.tally.counts, approach_for(settings).mentions_per_shard
        wanted = settings.shards or default_shard_count(counts["mentions"], per_shard)
        return settings.model_copy(update={"shards": min(wanted, counts["documents"])})


def store_corpus(runner: Runner, inputs: Inputs, settings: Settings) -> Corpus:
    examples = Examples(runner.scratch("examples"))
    parser, of_model = settings.parser, settings.of_model()

    def plain(batch: Batch[Record]) -> Batch[Labelled]:
        parsed = add_syntax(batch, parser_named(parser))
        return examples.write(stored_or_extracted(parsed, of_model), of_model)

    def on_beam(documents: "PCollection", errors: "WriteErrors") -> "PCollection":
        from ..transforms.add_syntax import AddSyntax
        from ..transforms.extract_mentions import ExtractMentions
        from ..transforms.store import StoreExamples

        return (
            documents
            | AddSyntax(parser, errors)
            | ExtractMentions(of_model, errors)
            | StoreExamples(examples, of_model, errors)
        )

    inputs = inputs.read_by_kernels()
    corpus = _store(runner, inputs, examples, plain, on_beam, 1 if parser else _LIGHTER)
    if not corpus.tally.counts["gold_links"]:
        cause = "there are no coreference chains here; training needs annotated documents"
        if corpus.tally.counts["gold_mentions"]:
            cause = "no chain here has two mentions that the mention rules find"
        raise InputError(cause, str(inputs))
    return corpus


def store_treebank(runner: Runner, inputs: Inputs) -> Corpus:
    examples = Examples(runner.scratch("treebank"))

    def on_beam(documents: "PCollection", errors: "WriteErrors") -> "PCollection":
        from ..transforms.store import StoreTreebank

        return documents | StoreTreebank(examples, errors)

    corpus = _store(runner, inputs, examples, examples.write_treebank, on_beam)
    if not corpus.tally.counts["words"]:
        raise InputError("there are no words here; a parser learns from CoNLL-U", str(inputs))
    return corpus


def _store(
    runner: Runner,
    inputs: Inputs,
    examples: Examples,
    plain: Callable[[Batch[Record]], Batch[Any]],
    on_beam: Callable[["PCollection", "WriteErrors"], "PCollection"],
    lighter: int = _LIGHTER,
) -> Corpus:
    ledger = runner.ledger("Reading", inputs.size)
    announce_compiling()
    if not runner.needs_beam(inputs.work // lighter):
        tally = ledger.close(without_beam(inputs, ledger, plain), inputs)
        return Corpus(examples, examples.fingerprint(), tally, ledger, needs_beam=False)
    import apache_beam as beam

    from ..transforms.dead_letters import WriteErrors
    from ..transforms.read import ReadDocuments
    from ..transforms.sums import SendToDriver, SumTallies

    splits, errors = runner.place_for(list[Split], inputs.splits), WriteErrors(ledger)
    stored = runner.place_for(tuple[Tally, str])
    with runner.pipeline(ledger, mode_for(inputs.work)) as pipeline:
        (
            on_beam(pipeline | ReadDocuments(splits, ledger.progress, errors), errors)
            | SumTallies(ledger)
            | "Fingerprint" >> beam.Map(errors.guard(lambda tally: (tally, examples.fingerprint())))
            | SendToDriver(stored)
        )
    tally, fingerprint = stored.read()
    return Corpus(examples, fingerprint, ledger.close(tally, inputs), ledger, needs_beam=True)
