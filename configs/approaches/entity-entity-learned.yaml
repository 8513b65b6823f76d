# §8.4.4: learned roll-in.
approach: entity-entity
parts:
  roll_in: learned
