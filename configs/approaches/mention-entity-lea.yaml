# §9.2: roll-outs with a cost from LEA.
approach: mention-entity
parts:
  roll_out: lea
cost:
  metric: 30
