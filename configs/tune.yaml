# An example for `coref tune`, on the bundled sample.
train: sample/train.conll
dev: sample/dev.conll
epochs: 4
tune:
  grid:
    cost.false_new: [100, 200]
    cost.wrong_link: [50, 100]
  seeds: [0, 1]
  final: true
