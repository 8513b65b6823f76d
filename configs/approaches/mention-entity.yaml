# §8.4.2: left to right, gold roll-in.
approach: mention-entity
