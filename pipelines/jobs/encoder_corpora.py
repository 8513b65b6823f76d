"""The annotated corpora of an encoder's training, read into this machine's memory."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from coref_lib.documents.batches import Batch, Step, Tally
from coref_lib.documents.document import Document, Record
from coref_lib.encoder.dataset import Dataset, WeightedCorpus
from coref_lib.runtime.errors import InputError, counted, quoted
from coref_lib.runtime.stored_files import fingerprint
from coref_lib.steps import TOKENISE, parse_step
from coref_schemas.settings import ENGLISH, Settings
from coref_schemas.stored import Provenance

from ..flows import over_documents
from ..io.files import storage
from ..io.inputs.finding import Inputs
from ..io.work.ledger import Ledger
from ..io.work.progress import announce_compiling
from ..runners import in_process
from ..runners.runner import Runner


class Corpus(NamedTuple):
    records: list[Record]
    inputs: Inputs
    tally: Tally
    ledger: Ledger
    share: float
    is_partial: bool

    def describe(self) -> str:
        spans = (span for r in self.records for chain in r.coreference.chains for span in chain)
        empty = sum(span.start == span.end for span in spans)
        left_out = f"; left out {counted(empty, 'mentions')} on empty nodes"
        return self.tally.describe() + left_out * bool(empty)

    @property
    def fingerprint(self) -> str:
        return fingerprint([(r.document.words, r.coreference.chains) for r in self.records])


class Corpora(NamedTuple):
    main: list[Corpus]  # none, if a teacher's labels take its place
    further: list[Corpus]
    dev: list[Corpus]
    held_out: list[Corpus]

    @property
    def learned(self) -> list[Corpus]:
        return self.main + self.further

    def dataset(self, language: str) -> Dataset:
        """For English, the parser gives the parts of speech."""
        weighted = [WeightedCorpus(c.records, c.share, c.is_partial) for c in self.learned]
        return Dataset(
            weighted if self.main else [WeightedCorpus([]), *weighted], language != ENGLISH
        )

    def provenance(self, language: str) -> Provenance:
        uses = [(corpus.share, corpus.is_partial) for corpus in self.learned]
        return Provenance(
            counts=self.main[0].tally.counts if self.main else {},
            fingerprint=fingerprint([[corpus.fingerprint for corpus in self.learned], uses]),
            inputs=[name for corpus in self.learned for name in corpus.inputs.base_names],
            language=language,
        )

    def refuse_held_out(self, learned: Iterable[Document]) -> None:
        """The model would seem surer than it is."""
        held_out = {"".join(r.document.words): r for c in self.held_out for r in c.records}
        for document in learned:
            if record := held_out.get("".join(document.words)):
                cause = f"{quoted(record.document.id)} is held out, but its text is also trained on"
                raise InputError(cause, record.source.path)


def read_corpora(runner: Runner, settings: Settings) -> Corpora:
    def read(paths: Sequence[str], share: float = 1.0, is_partial: bool = False) -> Corpus:
        return Corpus(*_read(runner, paths, words), share, is_partial)

    tuning, is_english = settings.fine_tuning, settings.model_language == ENGLISH
    words = parse_step(settings.parser, storage.read_if_file) if is_english else TOKENISE
    corpora = Corpora(
        [read(settings.train)] if settings.train else [],
        [read(each.train, each.share, each.is_partial) for each in tuning.further],
        [read(settings.dev)] if settings.dev else [],
        [read(each.files, is_partial=each.is_partial) for each in tuning.held_out],
    )
    corpora.refuse_held_out(r.document for corpus in corpora.learned for r in corpus.records)
    return corpora


def _read(
    runner: Runner, paths: Sequence[str], words: Step
) -> tuple[list[Record], Inputs, Tally, Ledger]:
    inputs, records = runner.find_inputs(paths), list[Record]()

    def keep(parsed: Batch[Record]) -> Batch[Record]:
        records.extend(parsed.items)
        count = sum(len(record.document.words) for record in parsed.items)
        return parsed.noting(Tally(Counter(documents=len(parsed.items), words=count)))

    announce_compiling()
    ledger = runner.ledger("Reading", inputs.size)
    steps = [words, Step("Keep", keep)]
    tally = ledger.close(in_process.run(over_documents(inputs, steps, ledger)), inputs)
    if not any(chain[1:] for record in records for chain in record.coreference.chains):
        cause = "there are no coreference chains here; training needs annotated documents"
        raise InputError(cause, str(inputs))
    return records, inputs, tally, ledger
