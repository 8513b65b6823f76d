# The rows of `coref survey`: a file in approaches/, the thesis's CoNLL F1 on CoNLL-2012 dev where
# it has one, and the variant that significance is tested against.
pair-all-merge: {thesis: 57.18}
pair-soon-merge: {thesis: 40.47, baseline: pair-all-merge}
pair-modified-soon-merge: {thesis: 58.72, baseline: pair-all-merge}
pair-all-closest: {thesis: 57.66, baseline: pair-all-merge}
pair-soon-closest: {thesis: 49.74, baseline: pair-all-merge}
pair-modified-soon-closest: {thesis: 60.68, baseline: pair-all-merge}
pair-all-best: {thesis: 57.97, baseline: pair-all-merge}
pair-soon-best: {thesis: 48.44, baseline: pair-all-merge}
pair: {thesis: 60.56, baseline: pair-all-merge}
pair-per-anaphor: {thesis: 60.52, baseline: pair-all-merge}
pair-per-document: {thesis: 59.62, baseline: pair-all-merge}
pair-transitive: {baseline: pair-all-merge}
ranking-no-cost: {thesis: 61.83}
ranking-modified-soon: {thesis: 57.77, baseline: ranking-no-cost}
ranking-all-antecedents: {thesis: 61.68, baseline: ranking-no-cost}
ranking-closest: {thesis: 63.86, baseline: ranking-no-cost}
ranking-latent: {thesis: 64.22, baseline: ranking-no-cost}
ranking-three-way: {baseline: ranking-no-cost}
tree: {thesis: 64.20, baseline: ranking-no-cost}
graph: {thesis: 61.74, baseline: ranking-no-cost}
graph-per-document: {thesis: 52.89, baseline: ranking-no-cost}
graph-hybrid: {baseline: ranking-no-cost}
graph-informative: {baseline: ranking-no-cost}
graph-nearby: {baseline: ranking-no-cost}
mention-entity-learned: {thesis: 63.94, baseline: tree}
mention-entity: {thesis: 64.42, baseline: tree}
mention-entity-agreement: {thesis: 64.34, baseline: tree}
mention-entity-size-only: {thesis: 64.39, baseline: tree}
mention-entity-b3: {baseline: tree}
mention-entity-lea: {baseline: tree}
mention-entity-graph: {baseline: tree}
easy-first-learned: {thesis: 63.93, baseline: tree}
easy-first: {thesis: 64.33, baseline: tree}
entity-entity-learned: {thesis: 64.27, baseline: tree}
entity-entity: {thesis: 64.24, baseline: tree}
hypergraph-no-cost: {thesis: 61.38, baseline: tree}
hypergraph-hyper-cost: {thesis: 60.91, baseline: tree}
hypergraph: {thesis: 63.24, baseline: tree}
hypergraph-easy-first: {baseline: tree}
hypergraph-entity-entity: {baseline: tree}
