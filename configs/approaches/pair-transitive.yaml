# Equation 6.6: only transitive labellings.
approach: pair
parts:
  transitive: true
  update: document
  instances: all
  step: shared
