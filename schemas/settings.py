"""Everything that a config file or a flag can set."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

ENGLISH, UNDETERMINED = "en", "und"
DEFAULT_CONFIDENCE = 0.7
INPUT, MODEL, REWRITING, RUNNING = "Input", "Model", "Rewriting", "Running"  # headings in --help
DISTILLATION = "Distillation"
EntityFeature = Literal["cluster-size", "antecedent-has-antecedent", "agreement", "pair-aggregates"]
SetName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,59}$")]  # it names a folder
Percentage = Annotated[float, Field(ge=0, le=100)]
Metric = Literal["conll", "mentions", "muc", "bcub", "ceafm", "ceafe", "blanc", "lea"]
Category = Literal["both name", "mixed", "both noun", "I/you/we", "he/she", "it/they", "misc"]


def _flag(default: Any, group: str, value: str | None, help: str, **limits: Any) -> Any:
    """A setting that is a flag too. `value` is what --help shows after its name."""
    about: dict[str, Any] = {"group": group, "metavar": value}
    return Field(default, description=help, json_schema_extra=about, **limits)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Paths = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class FurtherCorpus(Section):
    """It is learned beside the main one, in a scheme of annotation of its own."""

    train: Paths = Field(min_length=1)
    share: float = Field(default=1.0, gt=0, le=10)  # of it, in each epoch
    is_partial: bool = False  # it has the main scheme, but lists only some of the mentions


class HeldOutCorpus(Section):
    """Nothing is learned from it but how far to trust the model."""

    files: Paths = Field(min_length=1)
    is_partial: bool = False  # a mention that it lacks is neither right nor wrong


def _added(default: Any, **limits: Any) -> Any:
    """Left out where it is as by default, since stored work is known by a hash of its settings."""
    return Field(default, exclude_if=lambda value: value == default, **limits)


class FineTuning(Section):
    whole: bool = _added(False)  # every weight is tuned, and the model's file holds the encoder
    learning_rate: float = Field(default_factory=lambda it: 2e-4 if it["whole"] else 5e-4, gt=0)
    rank: int = Field(default=16, ge=1, le=256)  # of the adapters
    depth: int | None = _added(None, ge=1)  # the encoder's layers above it are left out
    layers: int = Field(default=9, ge=1)  # that get adapters, from the top
    window: int = _added(400, ge=32, le=512)  # subwords that the encoder reads at once
    rehearsals: int = _added(0, ge=0, le=20)  # for the heads alone, in each early epoch
    passes: float = _added(1, gt=0, le=100)  # over the model-labelled text, in all epochs together
    further: tuple[FurtherCorpus, ...] = Field(default=(), max_length=15)
    held_out: tuple[HeldOutCorpus, ...] = _added(())  # without any, dev serves
    sparse_model: str | None = None  # its scores are mixed in at prediction
    sparse_share: float = Field(default=0.15, gt=0, le=1)


def one_of(*names: str) -> AfterValidator:
    """One of these names, or a plug-in."""

    def check(value: str) -> str:
        if value not in names and ":" not in value:
            choices = f"choose from {', '.join(names)}, or " if names else ""
            raise ValueError(f"{choices}name a plug-in as module:name")
        return value

    return AfterValidator(check)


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


Plugin = Annotated[str, one_of()]
Encoding = Annotated[str, AfterValidator(_text_encoding)]
# YAML reads the code of Norwegian as false.
Language = Annotated[
    str, BeforeValidator(lambda it: "no" if it is False else it), AfterValidator(_language_code)
]


class Cost(Section):
    """The cost of each wrong decision in training, against updates of size 1.

    What is left out stays as the approach has it.
    """

    false_new: float | None = Field(default=None, ge=0)
    wrong_link: float | None = Field(default=None, ge=0)
    false_anaphor: float | None = Field(default=None, ge=0)  # by default, as a wrong link
    metric: float = Field(default=600.0, ge=0)  # under roll-outs, of one key mention's worth of F1
    function: Plugin | None = None


class Parts(Section):
    """Changes to an approach. What is left out stays as the approach has it."""

    update: Literal["pair", "anaphor", "document"] | None = None
    instances: Literal["all", "in-chains", "modified-soon", "soon"] | None = None
    clusterer: Annotated[str, one_of("aggressive-merge", "closest-first", "best-first")] | None = (
        None
    )
    transitive: bool | None = None
    edges: Literal["one", "several", "hybrid", "hyper"] | None = None
    gold: Literal["best", "closest", "all", "informative", "nearby"] | None = None
    order: Literal["left-to-right", "easy-first"] | None = None
    scope: Literal["mention-entity", "entity-entity"] | None = None
    shortlist: int | None = Field(default=None, ge=1, le=1_000_000)
    roll_in: Literal["gold", "learned"] | None = None
    roll_out: Literal["none", "b3", "lea"] | None = None
    entity_features: tuple[EntityFeature, ...] | None = None
    loss: Literal["hinge", "softmax"] | None = None
    hyper_cost: Literal["pair", "hyper"] | None = None
    step: Literal["whole", "shared"] | None = _added(None)


class ModelSettings(Section):
    """What a model depends on, besides its data."""

    approach: str = _flag("ranking-latent", MODEL, "NAME", "Which structure.")
    parts: Parts = Parts()
    cost: Cost = Cost()
    # Only stored models and their unfinished work have the universal ones.
    features: Literal["classic", "extended", "lean", "universal"] = _flag(
        "lean", MODEL, "NAME", "classic, extended or lean."
    )
    update_rule: Literal["perceptron", "adagrad"] | None = None  # by default, as suits the features
    step_size: float = Field(default=5.0, gt=0)  # of AdaGrad
    mention_features: tuple[Plugin, ...] = ()
    pair_features: tuple[Plugin, ...] = ()
    gold_mentions: bool = _flag(False, MODEL, None, "Take the mentions from the input's chains.")
    with_singletons: bool = False
    window: int | None = Field(default=None, ge=1)
    hash_bits: int = Field(default=22, ge=10, le=26)
    epochs: int = _flag(5, MODEL, "N", "Passes over the corpus.", ge=1)
    shards: int | None = _flag(None, MODEL, "N", "Parts trained apart.  [default: by size]", ge=1)
    seed: int = _flag(0, RUNNING, "N", "Fixes all that is drawn at random.", ge=0, lt=2**63)

    @property
    def is_extended(self) -> bool:
        """The lean and the universal features are later versions of the extended ones."""
        return self.features != "classic"

    @property
    def needs_english(self) -> bool:
        return self.features != "universal"

    @property
    def uses_adagrad(self) -> bool:
        return self.update_rule == "adagrad" if self.update_rule else self.is_extended

    @property
    def candidate_window(self) -> int | None:
        return self.window or (30 if self.is_extended else None)

    @property
    def gold_label(self) -> str:
        """What every result from gold mentions must say."""
        return " with gold mentions" if self.gold_mentions else ""

    def plugin_names(self) -> list[str]:
        """The user's code that these settings name."""
        single = self.approach, self.parts.clusterer, self.cost.function
        return [n for n in (*single, *self.mention_features, *self.pair_features) if n and ":" in n]


class Candidate(Section):
    model: str | None = None  # a file, or one of BUNDLED_NAMES
    train: str | None = None  # a config file
    responses: dict[SetName, str] | None = None
    max_age_hours: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if sum(given is not None for given in (self.model, self.train, self.responses)) != 1:
            raise ValueError("give exactly one of model, train and responses")
        if self.max_age_hours and self.responses is None:
            raise ValueError("max_age_hours is for responses")
        return self


class Gate(Section):
    metric: Metric | None = None  # by default conll
    category: Category | None = None
    measure: Literal["recall", "precision", "f1"] = "f1"
    set: SetName | None = None  # by default each
    slice: str | None = None  # FIELD=VALUE, or FIELD for each of its values
    floor: Percentage | None = None
    max_drop: Percentage | None = None
    significant: bool = False

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if self.metric and self.category:
            raise ValueError("give a metric or a category, not both")
        if self.floor is None and self.max_drop is None:
            raise ValueError("a gate needs a floor or a max_drop")
        if self.floor is not None and self.floor < 1:
            raise ValueError("a floor is a percentage, such as 60.5")
        if self.significant and self.max_drop is None:
            raise ValueError("significant needs a max_drop, which may be 0")
        return self

    @property
    def name(self) -> str:
        return self.category or self.metric or "conll"


class Nightly(Section):
    """Figures in it are percentages."""

    sets: dict[SetName, Annotated[Paths, Field(min_length=1)]] = Field(min_length=1)
    candidate: Candidate
    slices: Paths = ()
    gates: tuple[Gate, ...] = ()
    baseline: str | None = None  # a run to pin
    keep: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _names_its_sets(self) -> Self:
        responses = self.candidate.responses
        if responses is not None and responses.keys() != self.sets.keys():
            raise ValueError(f"candidate.responses must name exactly: {', '.join(self.sets)}")
        for gate in self.gates:
            if gate.set is not None and gate.set not in self.sets:
                raise ValueError(f"a gate names the set {gate.set!r}, which is not in sets")
        return self

    @property
    def inputs(self) -> list[str | None]:
        keys, given = (path for key in self.sets.values() for path in key), self.candidate
        return [*keys, given.model, given.train, *(given.responses or {}).values()]

    @property
    def fields(self) -> list[str]:
        """The metadata by which documents are sliced."""
        of_gates = (gate.slice.partition("=")[0] for gate in self.gates if gate.slice)
        return list(dict.fromkeys([*self.slices, *of_gates]))


class Tuning(Section):
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    seeds: tuple[Annotated[int, Field(ge=0, lt=2**63)], ...] = Field(default=(0,), min_length=1)
    final: bool = False


class Options(Section):
    """How text is resolved.

    Each is a flag of `predict`, and a keyword of `Resolver.load`, `ResolveTexts` and spaCy.
    """

    markup: Literal["markdown", "html", "plain"] | None = _flag(
        None, INPUT, "NAME", "markdown, html or plain, whatever a file's ending."
    )
    parser: str | None = _flag(None, MODEL, "NAME", "builtin (default), spaCy's, or a file.")
    encoder: str | None = _flag(
        None, MODEL, "FOLDER", "A copy of the encoder that the model names."
    )
    device: Literal["auto", "cpu", "cuda"] = _flag("auto", MODEL, "NAME", "auto, cpu or cuda.")
    with_singletons: bool = _flag(False, MODEL, None, "Also find entities of one mention.")
    with_names: bool = _flag(False, MODEL, None, "Also list each name that is mentioned once.")
    names: str | None = _flag(None, MODEL, "FILE", "A table of known names, with their aliases.")
    consolidate_entities: bool | None = _flag(
        None, MODEL, None, "Join mentions by name and speaker.  [default: in raw English text]"
    )
    replace_pronouns: bool = _flag(False, REWRITING, None, "Add `resolved_text` and its `edits`.")
    min_confidence: float | None = _flag(
        None, REWRITING, "P", "Of a pronoun to rewrite.  [default: the model's own]", ge=0, le=1
    )
    style: Literal["replace", "annotate"] = _flag(
        "replace", REWRITING, "NAME", "replace, or annotate: She [Ada]."
    )
    chunk_words: int = _flag(200, REWRITING, "N", "The most words in a chunk.", ge=1)
    chunk_overlap: int = _flag(
        0, REWRITING, "N", "Words to repeat from the last chunk, in whole sentences.", ge=0
    )

    @model_validator(mode="after")
    def _chunks_advance(self) -> Self:
        if self.chunk_overlap >= self.chunk_words:
            raise ValueError("the overlap of chunks must be less than their words")
        return self


def implies_rewriting(given: Mapping[str, object], with_chunks: bool) -> bool:
    """Whoever says how to rewrite wants a rewritten text, unless that was meant for the chunks."""
    return not with_chunks and any(given.get(n) is not None for n in ("style", "min_confidence"))


class Settings(ModelSettings, Options):
    """A job's settings: those of the model and of resolving, then the corpora and how to run."""

    train: Paths = ()
    dev: Paths = ()
    test: Paths = ()
    from_model: str | None = None
    unlabelled: Paths = ()
    teacher: str | None = _flag(None, DISTILLATION, "MODEL", "The model that labels the raw text.")
    labels: str | None = _flag(
        None, DISTILLATION, "DIR", "Where labels are kept.  [default: OUT.labels]"
    )
    language: Language | None = _flag(
        None, INPUT, "CODE", "Of the corpus, such as cs or de. It implies --from multilingual."
    )
    calibration_folds: Literal[0, 2, 3, 4, 5, 6, 7, 8, 9, 10] | None = None
    calibration_inputs: Paths = ()  # those of `train` to judge by; by default, all
    default_min_confidence: float = _added(DEFAULT_CONFIDENCE, ge=0, le=1)  # kept in the model
    fine_tuning: FineTuning = FineTuning()
    id_column: str | None = _flag(None, INPUT, "NAME", "Of rows of text.  [default: id]")
    text_column: str = _flag("text", INPUT, "NAME", "Of rows of text.")
    speaker_column: str | None = _flag(None, INPUT, "NAME", "Rows are turns, and this says whose.")
    group_by: str | None = _flag(None, INPUT, "COLUMN", "Rows that share it are one conversation.")
    encoding: Encoding | None = _flag(None, INPUT, "NAME", "Of the input files.  [default: utf-8]")
    singletons: Literal["keep", "drop"] = _flag("keep", "Scoring", "keep|drop", "Lone mentions.")
    match: Literal["exact", "head"] = _flag("exact", "Scoring", "exact|head", "Equal mentions.")
    recall_tree: Annotated[str, one_of("scores", "accessibility", "distance")] = "scores"
    precision_tree: Annotated[str, one_of("links", "scores", "accessibility", "distance")] = "links"
    pages: int = _flag(100, "Report", "N", "The most documents that get a page.", ge=1, le=2000)
    tune: Tuning = Tuning()
    nightly: Nightly | None = None
    workers: int | None = _flag(None, RUNNING, "N", "Local workers.  [default: all cores]", ge=1)
    beam: dict[str, str | int | float | bool | list[str]] = Field(default_factory=dict)
    epochs_per_job: int | None = Field(default=None, ge=1, le=50)
    max_rejected: float = Field(default=0.2, ge=0, le=1)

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
