"""All that `coref predict` is asked to write, and where the shards of each wait."""

from typing import NamedTuple

from coref_lib.documents.batches import Tally
from coref_lib.formats.output.rendering import Style
from coref_lib.runtime.errors import InputError
from coref_schemas import records
from coref_schemas.model_settings import ModelSettings
from coref_schemas.settings import ENGLISH, Options

from ..files import storage
from ..files.json_values import read_manifest
from ..work.ledger import Ledger
from ..work.progress import say
from . import extras
from .extras import Extra
from .folders import StagedFolder
from .publishing import Publication
from .reading_page import PAGE_KIND, folder_beside
from .row_files import RowFile
from .shards import ShardWriter, format_of, stage_documents

STANDARD_OUTPUT = "-"
_KIND = "predictions"
_TABLES = "table chunks entities mentions sentences quotations corpus_entities".split()
_IN_A_FOLDER = "antecedents", "mentions"


class Destinations(NamedTuple):
    """Each field is a flag. The first that is given is the job's main output."""

    out: str | None
    table: str | None = None
    chunks: str | None = None
    entities: str | None = None
    mentions: str | None = None
    sentences: str | None = None
    quotations: str | None = None
    corpus_entities: str | None = None
    html: str | None = None
    antecedents: str | None = None
    texts: str | None = None
    brat: str | None = None
    show: bool = False

    @property
    def paths(self) -> dict[str, str]:
        given = {flag: path for flag, path in self._asdict().items() if isinstance(path, str)}
        return {f: p for f, p in given.items() if p and (f, p) != ("out", STANDARD_OUTPUT)}

    @property
    def is_folder(self) -> bool:
        return "out" in self.paths and format_of(self.paths["out"]) is None

    @property
    def has_passages(self) -> bool:
        """Those gain names, whether or not the whole text is rewritten."""
        return bool(self.chunks or self.sentences)

    @property
    def format(self) -> str | None:
        """Of the documents. A folder keeps each one's own."""
        return "jsonl" if self.out == STANDARD_OUTPUT else format_of(self.out or "")

    @property
    def holds_new_text(self) -> bool:
        holds_json = self.is_folder or self.format == "jsonl"
        return bool(holds_json or self.table or self.texts or self.has_passages)

    def checked(self, replace_pronouns: bool, overwrite: bool) -> Publication:
        paths = self.paths
        if len({*map(storage.resolved, paths.values())}) < len(paths):
            flags = ", --".join(paths).replace("_", "-")
            raise InputError(f"--{flags} must be different paths")
        if self.show and self.out == STANDARD_OUTPUT:
            raise InputError("--show and --out - would both write to standard output")
        if replace_pronouns and not self.holds_new_text:
            raise InputError(
                "--replace-pronouns, --style and --min-confidence need an output for the new text: "
                "--texts, --table, --chunks, --sentences, or --out as a .jsonl file, a folder or -"
            )
        for path in (paths[flag] for flag in _TABLES if flag in paths):
            RowFile(path, {}).check()
        folders = self.texts, self.brat, self.is_folder and self.out
        outputs = {path: path in folders for path in paths.values()}
        beside = [folder_beside(self.html)] if self.html else []
        if {*map(storage.resolved, beside)} & {*map(storage.resolved, outputs)}:
            raise InputError("--html may need this name for a folder; name another", beside[0])
        return Publication(outputs | dict.fromkeys(beside, True), overwrite, optional=beside)

    def extras(
        self, options: Options, are_turns: bool = False, language: str = ENGLISH
    ) -> dict[str, Extra]:
        has_ids = bool(self.corpus_entities or options.names)
        types = records.table(options.replace_pronouns, are_turns, has_ids)
        return extras.extras_for(self.paths, self.is_folder, self.show, types, language, has_ids)

    def writer(self, work: str, style: Style, wanted: dict[str, Extra]) -> ShardWriter:
        staged = storage.join(work, "output")
        by_folder = {
            storage.join(staged if n in _IN_A_FOLDER else work, n): wanted[n] for n in wanted
        }
        needs_links = bool({"antecedents", "links"} & {*wanted})
        return ShardWriter(staged, style, by_folder, needs_links, not self.is_folder)

    def take_back(self, writer: ShardWriter, publication: Publication) -> bool:
        """Whether all finished shards are there, though a stopped job began to publish them."""
        staged = StagedFolder(writer.folder, _KIND)
        return not self.is_folder or publication.take_back(staged, self.paths["out"])

    def deliver(
        self,
        writer: ShardWriter,
        settings: ModelSettings,
        tally: Tally,
        ledger: Ledger,
        publication: Publication,
    ) -> None:
        staged = StagedFolder(writer.folder, _KIND)
        staged.manifest.settings = settings.model_dump(mode="json")
        with publication.staging([ledger]):
            for folder, extra in writer.extras.items():
                if extra.join and extra.target:
                    extra.join(storage.whole_files_in(folder), publication.place_for(extra.target))
            if self.html:
                parts = StagedFolder(folder_beside(publication.place_for(self.html)), PAGE_KIND)
                publication.add_folder(parts, folder_beside(self.html))
            if "out" in self.paths:
                stage_documents(staged, self.paths["out"], tally, publication)
        if self.html and read_manifest(beside := folder_beside(self.html)):
            say(f"The documents of {self.html} are in {beside}; keep the two together")
        # Printing comes last, since its reader may stop or keep us waiting.
        if self.show:
            extras.print_shards(storage.whole_files_in(storage.join(ledger.folder, "tagged")))
        if self.out == STANDARD_OUTPUT:
            extras.print_shards(storage.whole_files_in(staged / "documents"))
