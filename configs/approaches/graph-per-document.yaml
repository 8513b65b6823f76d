# §8.3.4: graphs, an update for each document.
approach: graph
parts:
  update: document
  step: shared
