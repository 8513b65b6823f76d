# §6.4.2: mentions join entities, easiest first.
approach: hypergraph
parts:
  order: easy-first
