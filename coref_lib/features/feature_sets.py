"""What tells the records of one feature set from those of another."""

from typing import TypedDict

from coref_lib.features import classic, templates
from coref_schemas.settings import ModelSettings


class FeatureSet(TypedDict):
    features: str
    version: int
    mention_rules: str
    plugins: list[str]


def feature_settings(settings: ModelSettings) -> FeatureSet:
    """The settings on which mention and feature records depend."""
    rules = "heads first" if settings.is_extended else "thesis"
    return {
        "features": settings.features,
        "version": templates.VERSION if settings.is_extended else classic.VERSION,
        "mention_rules": "gold mentions" if settings.gold_mentions else rules,
        "plugins": [*settings.mention_features, *settings.pair_features],
    }
