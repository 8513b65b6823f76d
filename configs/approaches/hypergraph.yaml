# §8.4.5: the cost of the worst pair (equation 8.6).
approach: hypergraph
