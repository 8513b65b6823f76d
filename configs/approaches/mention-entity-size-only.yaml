# §8.4.2: without the structural feature.
approach: mention-entity
parts:
  entity_features:
  - cluster-size
