# §8.4.2: learned roll-in.
approach: mention-entity
parts:
  roll_in: learned
