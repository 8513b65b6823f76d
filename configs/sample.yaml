# The default of `coref run`. The sample is tiny and model-labelled: its scores are a demonstration.
train: sample/train.conll
dev: sample/dev.conll
approach: ranking-latent
features: classic
epochs: 5
