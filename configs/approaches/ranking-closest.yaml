# §8.3.2: the closest antecedent, with a cost.
approach: ranking-closest
