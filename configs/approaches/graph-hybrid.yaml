# §6.3.3: pronouns take one antecedent, other mentions several.
approach: graph
parts:
  edges: hybrid
