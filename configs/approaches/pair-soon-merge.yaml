# §8.2.1 to §8.2.3: resampling and clustering.
approach: pair
parts:
  instances: soon
  clusterer: aggressive-merge
