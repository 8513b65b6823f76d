# §6.3.1.1: a false anaphor has a cost of its own.
approach: ranking-latent
cost:
  false_new: 200
  wrong_link: 100
  false_anaphor: 50
