"""Everything that a config file or a flag can set."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from .model_settings import (
    FineTuning,
    ModelSettings,
)
from .nightly_settings import Nightly
from .sections import (
    DISTILLATION,
    INPUT,
    MODEL,
    REWRITING,
    RUNNING,
    Paths,
    Section,
    added_setting,
    flag,
    one_of,
    setting,
)

ENGLISH, UNDETERMINED = "en", "und"
DEFAULT_CONFIDENCE = 0.7


def _language_code(tag: str) -> str:
    """Without any region or script, as in en-GB."""
    if not (found := re.fullmatch(r"([a-z]{2,3})(?:[-_]\w{1,8})*", tag.lower())):
        raise ValueError("give a code of ISO 639, such as en, cs or de")
    return ENGLISH if found[1] == "eng" else found[1]


def _text_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError("give Python's name of an encoding, such as windows-1252") from None
    return name


Encoding = Annotated[str, AfterValidator(_text_encoding)]
# YAML reads the code of Norwegian as false.
Language = Annotated[
    str, BeforeValidator(lambda it: "no" if it is False else it), AfterValidator(_language_code)
]


class Tuning(Section):
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = setting(
        {}, "The values to try for each setting, as in `cost.false_new: [100, 200]`."
    )
    seeds: tuple[Annotated[int, Field(ge=0, lt=2**63)], ...] = setting(
        (0,), "A list of seeds to train each combination with.", min_length=1
    )
    final: bool = setting(False, "Train the best combination again, on `train` and `dev` together.")


class Options(Section):
    """How text is resolved.

    Each is a flag of `predict`, and a keyword of `Resolver.load`, `ResolveTexts` and spaCy.
    """

    markup: Literal["markdown", "html", "plain"] | None = flag(
        None,
        INPUT,
        "NAME",
        "Read every text as markdown, html or plain, whatever its file's extension.",
    )
    parser: str | None = flag(
        None,
        MODEL,
        "NAME",
        "The parser for raw text: builtin, a spaCy pipeline, or a file from train-parser.  "
        "[default: builtin]",
    )
    encoder: str | None = flag(
        None,
        MODEL,
        "FOLDER",
        "Load the model's encoder from this folder instead of downloading it.",
    )
    device: Literal["auto", "cpu", "cuda"] = flag(
        "auto", MODEL, "NAME", "Where a network runs: auto, cpu or cuda."
    )
    with_singletons: bool = flag(
        False, MODEL, None, "Also find entities that are mentioned only once."
    )
    with_names: bool = flag(
        False, MODEL, None, "Also list proper names that are mentioned only once."
    )
    names: str | None = flag(
        None,
        MODEL,
        "FILE",
        "A table of people and things that you know, with their aliases and ids.",
    )
    consolidate_entities: bool | None = flag(
        None,
        MODEL,
        None,
        "Join mentions across the whole text by name and by speaker.  [default: on for raw "
        "English text]",
    )
    replace_pronouns: bool = flag(
        False,
        REWRITING,
        None,
        "Add each text with names in place of its pronouns, and a list of those edits.",
    )
    min_confidence: float | None = flag(
        None,
        REWRITING,
        "P",
        "Edit only where the model is at least this sure, from 0 to 1.  [default: 0.8 for fast, "
        "0.9 for the other bundled models]",
        ge=0,
        le=1,
    )
    style: Literal["replace", "annotate"] = flag(
        "replace",
        REWRITING,
        "NAME",
        "How to add a name: replace the pronoun, or annotate it as in 'She [Ada]'.",
    )
    chunk_words: int = flag(200, REWRITING, "N", "The size of a chunk, in words.", ge=1)
    chunk_overlap: int = flag(
        0,
        REWRITING,
        "N",
        "Begin each chunk with the last sentences of the one before, up to about this many words.",
        ge=0,
    )

    @model_validator(mode="after")
    def _chunks_advance(self) -> Self:
        if self.chunk_overlap >= self.chunk_words:
            raise ValueError("chunk_overlap must be less than chunk_words")
        return self


def implies_rewriting(given: Mapping[str, object], with_chunks: bool) -> bool:
    """Whoever says how to rewrite wants a rewritten text, unless that was meant for the chunks."""
    return not with_chunks and any(given.get(n) is not None for n in ("style", "min_confidence"))


class Settings(ModelSettings, Options):
    """A job's settings: those of the model and of resolving, then the corpora and how to run."""

    train: Paths = setting((), "The annotated files to train on, for `run` and `tune`.")
    dev: Paths = setting((), "The annotated files on which the best epoch is chosen.")
    test: Paths = setting((), "The annotated files that `run` scores. By default `dev`.")
    from_model: str | None = setting(None, "As `--from`.")
    unlabelled: Paths = setting((), "As `--unlabelled`.")
    teacher: str | None = flag(None, DISTILLATION, "MODEL", "The model that labels the raw text.")
    labels: str | None = flag(
        None,
        DISTILLATION,
        "DIR",
        "Keep the teacher's labels here for later runs. They include your text.  [default: the "
        "model's path with .labels added]",
    )
    language: Language | None = flag(
        None,
        INPUT,
        "CODE",
        "The corpus's language, such as cs or de. Any but English starts from multilingual, "
        "unless you pass --from or --encoder.",
    )
    calibration_folds: Literal[0, 2, 3, 4, 5, 6, 7, 8, 9, 10] | None = setting(
        None,
        "Without `dev`, a sparse model is calibrated by cross-validation with this many folds, up "
        "to 10. 0 turns calibration off. By default 2, or 0 with the classic features.",
    )
    calibration_inputs: Paths = setting((), "Calibrate only on these of the training inputs.")
    default_min_confidence: float = added_setting(
        DEFAULT_CONFIDENCE,
        "The trained model's own `--min-confidence`. With `--from`, that model's by default.",
        ge=0,
        le=1,
    )
    fine_tuning: FineTuning = setting(FineTuning(), "How a network is trained.")
    id_column: str | None = flag(
        None, INPUT, "NAME", "The column that has each row's id.  [default: id]"
    )
    text_column: str = flag("text", INPUT, "NAME", "The column that has each row's text.")
    speaker_column: str | None = flag(
        None,
        INPUT,
        "NAME",
        "Each row is a turn in a conversation, and this column has its speaker.",
    )
    group_by: str | None = flag(
        None, INPUT, "COLUMN", "Rows with the same value in this column are one conversation."
    )
    encoding: Encoding | None = flag(
        None, INPUT, "NAME", "The input files' encoding, such as windows-1252.  [default: utf-8]"
    )
    singletons: Literal["keep", "drop"] = flag(
        "keep", "Scoring", "keep|drop", "Whether entities with a single mention count."
    )
    match: Literal["exact", "head"] = flag(
        "exact",
        "Scoring",
        "exact|head",
        "Whether two mentions must have the same span, or only the same head word.",
    )
    recall_tree: Annotated[str, one_of("scores", "accessibility", "distance")] = flag(
        "scores",
        "Report",
        "NAME",
        "How to pick the antecedent of a missed link: scores, accessibility, distance or a "
        "plug-in.",
    )
    precision_tree: Annotated[str, one_of("links", "scores", "accessibility", "distance")] = flag(
        "links",
        "Report",
        "NAME",
        "How to pick the antecedent of a wrong link: links, or any recall tree.",
    )
    pages: int = flag(
        100,
        "Report",
        "N",
        "How many documents get a page in the report, from 1 to 2000.",
        ge=1,
        le=2000,
    )
    tune: Tuning = setting(Tuning(), "What `coref tune` searches.")
    nightly: Nightly | None = setting(None, "What `coref nightly` evaluates.")
    workers: int | None = flag(
        None,
        RUNNING,
        "N",
        "The number of workers on this machine.  [default: enough to use all cores]",
        ge=1,
    )
    beam: dict[str, str | int | float | bool | list[str]] = setting(
        {},
        "Beam's options by name, as in `{temp_location: /scratch}`. A flag replaces a single "
        "value, and adds to a list. Options that would run code, such as `setup_file`, must be "
        "flags.",
    )
    epochs_per_job: int | None = setting(
        None,
        "How many epochs run in one Beam job. It does not change the model. By default 1, or 20 "
        "on Dataflow.",
        ge=1,
        le=50,
    )
    max_rejected: float = setting(
        0.2, "The job fails if more than this share of the documents is rejected.", ge=0, le=1
    )

    def plugin_names(self) -> list[str]:
        trees = self.recall_tree, self.precision_tree
        return super().plugin_names() + [name for name in trees if ":" in name]

    @property
    def training_inputs(self) -> list[str | None]:
        further = (path for corpus in self.fine_tuning.further for path in corpus.train)
        held_out = (path for corpus in self.fine_tuning.held_out for path in corpus.files)
        corpora = *self.train, *self.dev, *self.calibration_inputs, *further, *held_out
        models = self.fine_tuning.sparse_model, self.from_model, self.teacher
        return [*corpora, *self.unlabelled, *models]

    @property
    def folds(self) -> int:
        """The classic features serve to compare models, and folds would double their time."""
        if self.calibration_folds is not None:
            return self.calibration_folds
        return 2 if self.is_extended or self.dev or self.fine_tuning.held_out else 0

    @property
    def model_language(self) -> str:
        return self.language or (ENGLISH if self.needs_english else UNDETERMINED)

    def of_model(self) -> ModelSettings:
        return ModelSettings(**{name: getattr(self, name) for name in ModelSettings.model_fields})
