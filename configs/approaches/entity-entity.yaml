# §8.4.4: gold roll-in.
approach: entity-entity
