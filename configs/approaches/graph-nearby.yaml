# §6.3.3: learning from antecedents within two sentences.
approach: graph
parts:
  gold: nearby
