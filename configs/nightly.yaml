# coref nightly configs/nightly.yaml --out out/nightly
nightly:
  sets:
    sample: sample/dev.conll
  slices: [genre]
  candidate:
    model: balanced
    # or a config to train from:  train: sample.yaml
    # or another system's files:  responses: {sample: /data/sample.jsonl}
    #                             max_age_hours: 24
  gates:
    - {metric: conll, floor: 50}
    - {metric: conll, max_drop: 0.5, significant: true}
    - {category: he/she, slice: genre, max_drop: 5}
  keep: 90
