"""Everything that a config file or a flag can set."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from .encoder_settings import FineTuning
from .nightly_settings import Nightly
from .sections import Paths, Section

CHUNK_WORDS = 200
ENGLISH, UNDETERMINED = "en", "und"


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


EntityFeature = Literal["cluster-size", "antecedent-has-antecedent", "agreement", "pair-aggregates"]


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
    # Left out where it is not set, since stored work is known by a hash of its settings.
    step: Literal["whole", "shared"] | None = Field(default=None, exclude_if=lambda it: not it)


class ModelSettings(Section):
    """What a model depends on, besides its data."""

    approach: str = "ranking-latent"
    parts: Parts = Parts()
    cost: Cost = Cost()
    features: Literal["classic", "extended", "lean", "universal"] = "extended"
    update_rule: Literal["perceptron", "adagrad"] | None = (
        None  # by default, as the features have it
    )
    step_size: float = Field(default=5.0, gt=0)  # of AdaGrad
    mention_features: tuple[Plugin, ...] = ()
    pair_features: tuple[Plugin, ...] = ()
    gold_mentions: bool = False
    with_singletons: bool = False
    window: int | None = Field(default=None, ge=1)
    hash_bits: int = Field(default=22, ge=10, le=26)
    epochs: int = Field(default=5, ge=1)
    shards: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**63)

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


class Tuning(Section):
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    seeds: tuple[Annotated[int, Field(ge=0, lt=2**63)], ...] = Field(default=(0,), min_length=1)
    final: bool = False


class Settings(ModelSettings):
    """A job's settings: those of the model, then the corpora and how to run."""

    train: Paths = ()
    dev: Paths = ()
    test: Paths = ()
    from_model: str | None = None
    language: Language | None = None
    calibration_folds: Literal[0, 2, 3, 4, 5, 6, 7, 8, 9, 10] | None = None
    calibration_inputs: Paths = ()  # those of `train` to judge by; by default, all
    parser: str | None = None
    encoder: str | None = None
    fine_tuning: FineTuning = FineTuning()
    device: Literal["auto", "cpu", "cuda"] = "auto"
    id_column: str | None = None
    text_column: str = "text"
    speaker_column: str | None = None
    group_by: str | None = None
    encoding: Annotated[str, AfterValidator(_text_encoding)] | None = None
    markup: Literal["markdown", "html", "plain"] | None = None
    lasting_entities: bool | None = None  # by default, in the texts that we parse
    replace_pronouns: bool = False
    min_confidence: float | None = Field(default=None, ge=0, le=1)
    style: Literal["replace", "annotate"] = "replace"
    chunk_words: int = Field(default=CHUNK_WORDS, ge=1)
    singletons: Literal["keep", "drop"] = "keep"
    match: Literal["exact", "head"] = "exact"
    recall_tree: Annotated[str, one_of("scores", "accessibility", "distance")] = "scores"
    precision_tree: Annotated[str, one_of("links", "scores", "accessibility", "distance")] = "links"
    pages: int = Field(default=100, ge=1, le=2000)
    tune: Tuning = Tuning()
    nightly: Nightly | None = None
    workers: int | None = Field(default=None, ge=1)
    beam: dict[str, str | int | float | bool | list[str]] = Field(default_factory=dict)
    epochs_per_job: int | None = Field(default=None, ge=1, le=50)
    max_rejected: float = Field(default=0.2, ge=0, le=1)

    def plugin_names(self) -> list[str]:
        trees = self.recall_tree, self.precision_tree
        return super().plugin_names() + [name for name in trees if ":" in name]

    @property
    def training_inputs(self) -> list[str | None]:
        further = (path for corpus in self.fine_tuning.further for path in corpus.train)
        corpora = *self.train, *self.dev, *self.calibration_inputs, *further
        return [*corpora, self.fine_tuning.sparse_model, self.from_model]

    @property
    def folds(self) -> int:
        """The classic features serve to compare models, and folds would double their time."""
        if self.calibration_folds is not None:
            return self.calibration_folds
        return 2 if self.is_extended or self.dev else 0

    @property
    def model_language(self) -> str:
        return self.language or (ENGLISH if self.needs_english else UNDETERMINED)

    def of_model(self) -> ModelSettings:
        return ModelSettings(**{name: getattr(self, name) for name in ModelSettings.model_fields})
