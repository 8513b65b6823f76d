# §8.3.4: graphs, an update for each anaphor.
approach: graph
