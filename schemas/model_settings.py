"""The settings that shape a model."""

from typing import Annotated, Literal

from pydantic import Field

from .sections import (
    MODEL,
    RUNNING,
    Paths,
    Plugin,
    Section,
    added_setting,
    flag,
    one_of,
    setting,
)

EntityFeature = Literal["cluster-size", "antecedent-has-antecedent", "agreement", "pair-aggregates"]


class FurtherCorpus(Section):
    """It is learned beside the main one, in a scheme of annotation of its own."""

    train: Paths = setting(..., "The corpus's files.", min_length=1)
    share: float = setting(1.0, "The share of it that is read in each epoch.", gt=0, le=10)
    is_partial: bool = setting(
        False,
        "It has the main corpus's scheme, but marks only some mentions. Only the links among "
        "those are learned.",
    )


class HeldOutCorpus(Section):
    """Nothing is learned from it but how far to trust the model."""

    files: Paths = setting(
        ..., "The corpus's files. None of its texts may be trained on.", min_length=1
    )
    is_partial: bool = setting(False, "A mention that it lacks is neither right nor wrong.")


class FineTuning(Section):
    whole: bool = added_setting(
        False,
        "Tune all layers of a small encoder, instead of adding adapters. The model's file then "
        "includes the encoder.",
    )
    learning_rate: float = Field(
        default_factory=lambda it: 2e-4 if it["whole"] else 5e-4,
        description="The peak learning rate. By default 0.0005, or 0.0002 with `whole`.",
        gt=0,
    )
    rank: int = setting(16, "The size of the adapters.", ge=1, le=256)
    depth: int | None = added_setting(None, "Use only this many of the encoder's layers.", ge=1)
    layers: int = setting(9, "How many of the top layers get adapters.", ge=1)
    window: int = added_setting(
        400,
        "How many subwords the encoder reads at once. The default student has 256, and is always "
        "tuned whole.",
        ge=32,
        le=512,
    )
    rehearsals: int = added_setting(
        0,
        "Extra passes that train only the layers above the encoder, in each epoch of the first "
        "half. They help a new model that has few epochs.",
        ge=0,
        le=20,
    )
    passes: float = added_setting(
        1, "How often a teacher's labels are read, over all epochs.", gt=0, le=100
    )
    further: tuple[FurtherCorpus, ...] = setting(
        (),
        "A list of more corpora to learn from. Each may have its own annotation scheme.",
        max_length=15,
    )
    held_out: tuple[HeldOutCorpus, ...] = added_setting(
        (), "A list of corpora to calibrate on, instead of `dev`."
    )
    sparse_model: str | None = setting(
        None, "`fast` or a sparse model's file, whose scores are mixed into the network's."
    )
    sparse_share: float = setting(0.15, "That model's share of each score.", gt=0, le=1)


class Cost(Section):
    """The cost of each wrong decision in training, against updates of size 1.

    What is left out stays as the approach has it.
    """

    false_new: float | None = setting(None, "The cost of leaving an anaphor unlinked.", ge=0)
    wrong_link: float | None = setting(None, "The cost of a link to a wrong antecedent.", ge=0)
    false_anaphor: float | None = setting(
        None,
        "The cost of linking a mention that has no antecedent. By default as `wrong_link`.",
        ge=0,
    )
    metric: float = setting(
        600.0, "With roll-outs, how much a loss in the metric adds to a decision's cost.", ge=0
    )
    function: Plugin | None = setting(None, "A plug-in that gives each mention's costs.")


class Parts(Section):
    """Changes to an approach. What is left out stays as the approach has it."""

    update: Literal["pair", "anaphor", "document"] | None = setting(
        None, "What one update of the weights covers."
    )
    instances: Literal["all", "in-chains", "modified-soon", "soon"] | None = setting(
        None, "Which pairs of mentions are trained on."
    )
    clusterer: Annotated[str, one_of("aggressive-merge", "closest-first", "best-first")] | None = (
        setting(
            None,
            "How pairs become entities: `best-first`, `closest-first`, `aggressive-merge` or a "
            "plug-in.",
        )
    )
    transitive: bool | None = setting(None, "Make the labels of pairs transitive.")
    edges: Literal["one", "several", "hybrid", "hyper"] | None = setting(
        None, "How many antecedents an anaphor may have."
    )
    gold: Literal["best", "closest", "all", "informative", "nearby"] | None = setting(
        None, "Which correct antecedents training aims at."
    )
    order: Literal["left-to-right", "easy-first"] | None = setting(
        None, "The order of an entity model's decisions."
    )
    scope: Literal["mention-entity", "entity-entity"] | None = setting(
        None, "What an entity model compares."
    )
    shortlist: int | None = setting(
        None,
        "How many candidates easy-first keeps for each anaphor. By default 20.",
        ge=1,
        le=1_000_000,
    )
    roll_in: Literal["gold", "learned"] | None = setting(
        None, "Whose earlier decisions an entity model is trained on."
    )
    roll_out: Literal["none", "b3", "lea"] | None = setting(
        None, "The metric whose loss is added to a decision's cost."
    )
    entity_features: tuple[EntityFeature, ...] | None = setting(
        None, "A list of features of whole entities."
    )
    loss: Literal["hinge", "softmax"] | None = setting(
        None, "A ranker's loss. By default hinge with the classic features, and otherwise softmax."
    )
    hyper_cost: Literal["pair", "hyper"] | None = setting(
        None, "Whether a hyperedge costs as one link or as all of its links."
    )
    step: Literal["whole", "shared"] | None = added_setting(
        None, "Whether each link of an anaphor takes a whole step, or all share one."
    )


class ModelSettings(Section):
    """What a model depends on, besides its data."""

    approach: str = flag(
        "ranking-latent", MODEL, "NAME", "The kind of sparse model, such as pair or tree."
    )
    parts: Parts = setting(Parts(), "Changes to the approach.")
    cost: Cost = setting(Cost(), "The costs of wrong decisions in training.")
    # Only stored models and their unfinished work have the universal ones.
    features: Literal["classic", "extended", "lean", "universal"] = flag(
        "lean", MODEL, "NAME", "A sparse model's features: lean, extended or classic."
    )
    update_rule: Literal["perceptron", "adagrad"] | None = setting(
        None,
        "How a sparse model learns. By default perceptron with the classic features, and "
        "otherwise adagrad.",
    )
    step_size: float = setting(5.0, "AdaGrad's step size. A parser has 12.", gt=0)
    mention_features: tuple[Plugin, ...] = setting(
        (), "A list of plug-ins that describe a mention."
    )
    pair_features: tuple[Plugin, ...] = setting((), "A list of plug-ins that describe a pair.")
    gold_mentions: bool = flag(
        False,
        MODEL,
        None,
        "Use the mentions that the input annotates, instead of finding them. Scores then say so.",
    )
    with_singletons: bool = False
    window: int | None = setting(
        None,
        "How many earlier mentions a pronoun is compared with, besides distant matches. Names and "
        "nouns get a third as many. By default 30. The classic features treat all mentions "
        "alike, and by default compare them all.",
        ge=1,
    )
    hash_bits: int = setting(
        22, "The model has 2 to this power weights. A parser has 24.", ge=10, le=26
    )
    epochs: int = flag(5, MODEL, "N", "The number of passes over the corpus.", ge=1)
    shards: int | None = flag(
        None,
        MODEL,
        "N",
        "Train on this many parts of the corpus in parallel, and average their weights after each "
        "epoch.  [default: by the corpus's size]",
        ge=1,
    )
    seed: int = flag(0, RUNNING, "N", "The seed of all random choices.", ge=0, lt=2**63)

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
