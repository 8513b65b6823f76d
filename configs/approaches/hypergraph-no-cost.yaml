# §8.4.5: without a cost.
approach: hypergraph
cost:
  false_new: 0
  wrong_link: 0
