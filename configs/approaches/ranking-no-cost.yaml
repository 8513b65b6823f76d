# §8.3.2: the closest antecedent, without a cost.
approach: ranking-closest
cost:
  false_new: 0
  wrong_link: 0
