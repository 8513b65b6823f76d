# §8.2.4: an update for each document.
approach: pair
parts:
  update: document
  clusterer: closest-first
  step: shared
