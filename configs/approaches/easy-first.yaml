# §8.4.3: gold roll-in.
approach: easy-first
