# §8.3.3: antecedent trees.
approach: tree
