# §8.2.3: modified Soon resampling, best-first clustering.
approach: pair
