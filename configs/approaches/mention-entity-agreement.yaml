# §8.4.2: with the agreement feature.
approach: mention-entity
parts:
  entity_features:
  - cluster-size
  - antecedent-has-antecedent
  - agreement
