# §8.3.1: on the pair model's instances.
approach: ranking-closest
parts:
  instances: modified-soon
cost:
  false_new: 0
  wrong_link: 0
