"""Our own English parser: words, sentences, tags, dependencies and names."""
