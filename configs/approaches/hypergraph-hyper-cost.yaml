# §8.4.5: the cost summed over pairs (equation 8.5).
approach: hypergraph
parts:
  hyper_cost: hyper
