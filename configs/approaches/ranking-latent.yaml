# §8.3.2: latent antecedents.
approach: ranking-latent
