# §9.2: roll-outs with a cost from B³.
approach: mention-entity
parts:
  roll_out: b3
cost:
  metric: 30
