# §8.2.4: an update for each anaphor.
approach: pair
parts:
  update: anaphor
  clusterer: closest-first
  step: shared
