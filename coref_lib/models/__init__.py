"""The bundled model. docs/model-card.md describes it, and scripts/build_model.py trains it."""

from pathlib import Path

BUNDLED = Path(__file__).with_name("english.coref")
