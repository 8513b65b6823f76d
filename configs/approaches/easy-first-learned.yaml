# §8.4.3: learned roll-in.
approach: easy-first
parts:
  roll_in: learned
