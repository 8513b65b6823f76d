"""Every name, flag, setting and entry point that the first release documented. None may go."""

import inspect
import re
from importlib import import_module
from importlib.metadata import distribution

import pytest

from tests.corpora import SAMPLE

# A callable has the parameters that callers may give: by place or by name, and after * by name.
PYTHON = {
    "coref_lib.resolver": """Resolver.load(model,*,parser,plugins) Resolver.resolve(self,text)
        Resolver.resolve_many(self,texts) Resolved.resolved_text Resolved.tagged_text
        Entity(name,representative,mentions) Mention(start,end,text,kind) InputError""",
    "pipelines.text_transforms": """FlattenMentions Resolutions(resolved,rejected)
        ResolveTexts(model,*,parser,id_column,text_column,replace_pronouns,plugins)""",
    "coref_lib.scoring": """Scorer(*,singletons,match) Scorer.add(self,key,response,*,name,metadata)
        Scorer.result(self) Result.conll_f1 Result.metrics Result.signature Result.documents(self)
        Result.slices(self,by) Result.intervals(self,samples,seed) Score(recall,precision,f1)
        compare(first,second,trials,seed) InputError""",
    "coref_lib.error_sets": """ErrorSet.read(folder) ErrorSet.filter(self,test) ErrorSet.__sub__
        ErrorSet.group_by(self,by) ErrorSet.__and__ ErrorSet.__iter__ ErrorSet.__len__
        save_chart(sets,path,by,stack) Error.system Error.document Error.kind Error.category
        Error.cause Error.sentence_distance Error.word_distance Error.score Error.also_in
        Error.anaphor_start Error.anaphor_end Error.anaphor_text Error.anaphor_type
        Error.anaphor_head Error.antecedent_start Error.antecedent_end Error.antecedent_text
        Error.antecedent_type Error.antecedent_head""",
    "coref_lib.extending": """DUMMY Approach.learn(self,example,start,end,learner) Arcs.of(arcs)
        Approach.decode(self,features,candidates,weights) Approach.per_document
        Arcs(anaphors,antecedents,scores) Example(features,candidates,entities,costs)
        PairTable(keys,table) antecedents_of(candidates,anaphor) link_costs(costs,anaphor,correct)
        find_correct(entities,anaphor,antecedents) score_arcs(features,weights,anaphor,antecedents)
        update_arc(features,learner,anaphor,antecedent,step)""",
}
SCORING = "json singletons match seed"
FLAGS = {
    "run": "out",
    "prepare": "out features parser id-column text-column",
    "train": """out dev approach features epochs shards seed parser with-singletons gold-mentions
        resume""",
    "predict": """out model show mentions antecedents replace-pronouns id-column text-column parser
        with-singletons gold-mentions resume""",
    "score": f"{SCORING} by per-document bootstrap fail-under",
    "compare": f"{SCORING} trials",
    "analyze": "out model antecedents recall-tree precision-tree by pages",
    "convert": "out format",
    "tune": "out",
    "survey": "out only epochs features",
    "nightly": "out accept",
}
SETTINGS = """
train: a
dev: [a, b]
test: a
approach: hypergraph
parts: {update: document, instances: in-chains, clusterer: best-first, transitive: true,
  edges: hybrid, gold: nearby, loss: hinge, order: easy-first, scope: entity-entity, shortlist: 5,
  roll_in: learned, roll_out: lea, hyper_cost: hyper,
  entity_features: [cluster-size, antecedent-has-antecedent, agreement, pair-aggregates]}
cost: {false_new: 1, wrong_link: 2, false_anaphor: 3, metric: 4, function: "math:floor"}
features: classic
mention_features: ["math:floor"]
pair_features: ["math:floor"]
update_rule: adagrad
step_size: 2
window: 9
with_singletons: true
gold_mentions: true
hash_bits: 10
epochs: 2
shards: 2
seed: 2
parser: en_core_web_md
id_column: key
text_column: body
replace_pronouns: true
tune: {grid: {cost.false_new: [1]}, seeds: [1], final: true}
nightly:
  sets: {dev: a}
  candidate: {responses: {dev: b}, max_age_hours: 1}
  slices: [genre]
  gates:
    - {metric: lea, measure: recall, set: dev, slice: genre=news, floor: 5}
    - {category: he/she, max_drop: 1, significant: true}
  baseline: a
  keep: 1
epochs_per_job: 2
singletons: drop
match: head
recall_tree: distance
precision_tree: accessibility
pages: 2
workers: 1
beam: {temp_location: .}
max_rejected: 0.5
"""


@pytest.mark.parametrize(
    ("module", "offered"), [(module, name) for module in PYTHON for name in PYTHON[module].split()]
)
def test_a_python_name_is_offered_as_it_was(module, offered):
    path, is_callable, listed = offered.rstrip(")").partition("(")
    found = import_module(module)
    for name in path.split("."):
        found = getattr(found, name)
    if is_callable:
        by_place, by_name = (re.findall(r"\w+", part) for part in listed.partition("*")[::2])
        signature = inspect.signature(found)
        bound = signature.bind(*by_place, **{name: name for name in by_name})
        assert all(name == value for name, value in bound.arguments.items())


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_has_its_flags(coref, command):
    shown = re.findall(r"(?m)^  --([\w-]+)", coref(command, "--help").out)
    assert {*FLAGS[command].split(), "config", "workers", "plugin", "overwrite"} <= {*shown}


def test_every_setting_is_accepted(coref, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "all.yaml").write_text(SETTINGS)
    dev = SAMPLE / "dev.conll"
    result = coref("score", dev, dev, "--config", "all.yaml", "--plugin", "math")
    assert result.status == 0 and "singletons:drop|match:head" in result.out, result.err


def test_the_programs_and_extras_are_installed():
    installed = distribution("coref-beam")
    programs = installed.entry_points.select(group="console_scripts")
    assert all(callable(programs[name].load()) for name in ("coref", "coref-worker"))
    assert {"aws", "gcp", "text", "plot"} <= {*installed.metadata.get_all("Provides-Extra")}
