# Equation 6.15: a graph built step by step.
approach: mention-entity
parts:
  edges: several
  step: shared
