# §6.3.3: only a pronoun learns from a pronoun antecedent.
approach: graph
parts:
  gold: informative
