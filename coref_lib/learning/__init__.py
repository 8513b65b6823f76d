"""The sparse learner: examples, a pass over a shard, and parameter mixing."""
