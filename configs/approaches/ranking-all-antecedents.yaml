# §8.3.1: only mentions in chains, with all their candidates.
approach: ranking-closest
parts:
  instances: in-chains
cost:
  false_new: 0
  wrong_link: 0
