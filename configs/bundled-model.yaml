# The settings of the bundled model, for scripts/build_model.py.
parser: en_core_web_md
features: classic
window: 50
shards: 2
