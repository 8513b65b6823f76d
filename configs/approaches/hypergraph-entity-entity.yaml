# §6.4.2: entities join entities.
approach: hypergraph
parts:
  order: easy-first
  scope: entity-entity
