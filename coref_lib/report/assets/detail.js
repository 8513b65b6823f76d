// What the inspector says of the selected error.
"use strict";

const NOT_EXTRACTED = "The system lacks this exact span, or that of every right antecedent.";
const CHANGES = { changed: "wrong in another way in", new: "right in" };

const clipped = (text) => (text.length > 60 ? `${text.slice(0, 59)}…` : text);
const paragraph = (text, className = "") => element("p", { className }, text);
const quiet = (text) => element("span", { className: "quiet" }, text);
const signed = (weight) => (weight === null ? "" : (weight < 0 ? "−" : "+") + Math.abs(weight).toFixed(1));
const percent = (chance) => (chance < 0.005 ? "< 1%" : chance > 0.995 ? "> 99%" : `${Math.round(100 * chance)}%`);
const letterOf = ({ letter }) => element("span", { className: "letter" }, letter);

// An error's candidates. The one that stands for having no antecedent has no letter or span.
function candidatesOf(error) {
  const { candidates = [], chosen, right } = error?.explanation ?? {};
  return candidates.map(([letter, span, chance, isRight, isNamed], n) => {
    return { letter, span, chance, isRight, isNamed, isChosen: n === chosen, isWanted: n === right };
  });
}

// A line is the number of its words, then a weight for the chosen antecedent and one for the right one.
function weights({ topics, score }, candidates, features) {
  const sides = [["Chosen", candidates.find((it) => it.isChosen)], ["Right", candidates.find((it) => it.isWanted)]];
  const columns = score.slice(1).map((_, n) => n).filter((n) => sides[n][1].span);
  const line = (tag, [words, ...weights], className = "", ...more) =>
    element(
      tag,
      { className: `line ${className}` },
      element("span", {}, features[words], ...more),
      ...columns.map((n) => element("span", {}, signed(weights[n]))),
    );
  const margin = ([, chosen, right]) => (chosen ?? 0) - (right ?? 0);
  const topic = ([sum, ...rows]) => {
    const strongest = rows.at(margin(sum) < 0 ? -1 : 0);
    const side = columns.length > 1 && strongest.includes(null) ? `${sides[strongest[1] === null ? 1 : 0][1].letter}: ` : "";
    const summary = line("summary", sum, "", element("small", {}, side + features[strongest[0]]));
    return element("details", {}, summary, element("div", {}, ...rows.map((row) => line("div", row))));
  };
  const headings = columns.map((n) => element("b", {}, `${sides[n][0]} `, letterOf(sides[n][1])));
  return element(
    "div",
    { id: "weights" },
    element("div", { className: "line" }, element("b", {}, "Features"), ...headings),
    ...topics.map(topic),
    line("div", score, "total", element("small", {}, "Having no antecedent scores 0.")),
  );
}

function candidateTable(candidates, anaphor) {
  const hasChances = candidates.some(({ chance }) => chance !== null);
  const named = ({ letter, span }) => {
    const back = anaphor[0] - span[0];
    const button = element("button", { value: letter, onclick: () => pickCandidate(letter) }, clipped(spanText(span)));
    return [button, quiet(back > 0 ? ` ${counted(back, "word")} back` : "")];
  };
  const row = (it) => {
    const marks = [...(it.isChosen ? ["chosen "] : []), ...(it.isRight ? [element("span", { className: "passed" }, "right")] : [])];
    const chance = it.chance === null ? (hasChances ? "unranked" : "") : percent(it.chance);
    const cells = [...(it.span ? [[letterOf(it)], named(it)] : [[], ["no antecedent"]]), marks].map((children) => element("td", {}, ...children));
    return element("tr", {}, ...cells, element("td", { className: "number" }, chance));
  };
  const headings = [element("th", { colSpan: 3 }, "Candidate"), element("th", { className: "number" }, hasChances ? "Probability" : "")];
  return element("table", { id: "candidates", className: "list wide" }, element("tr", {}, ...headings), ...candidates.map(row));
}

function explanation(error, system) {
  const [{ verdict, weights: table }, candidates] = [error.explanation, candidatesOf(error)];
  return [
    element("p", { id: "verdict" }, verdict),
    ...(candidates.length ? [candidateTable(candidates, error.spans.anaphor)] : []),
    ...(table ? [weights(table, candidates, system.features)] : []),
  ];
}

function guessing(system) {
  const why = system.links.length ? "The system did not make this link" : "The system gave no links";
  return paragraph(`${why}. The antecedent is guessed from the entity that it formed.`, "guess");
}

// Another system either makes this error too or does not, so each is named once.
function comparisons({ also_in, changes }) {
  const first = data.systems[0].name;
  const beside = changes.find(([, , other]) => other)?.[2];
  const also = (system) => `also in ${labelOf(system)}${beside && system === first ? `, where the anaphor has ${beside}` : ""}`;
  const changed = ([system, change]) => (change === "fixed" ? `fixed in ${labelOf(system)}` : `${CHANGES[change]} ${labelOf(first)}`);
  return [...also_in.map(also), ...changes.filter(([, change, other]) => change !== "same" && !other).map(changed)];
}

function detail(error, system) {
  if (!error) return [paragraph("Pick an error below, or a mention in the text.", "quiet")];
  const mention = (role) => {
    const candidate = candidatesOf(error).find(({ span }) => span && spanId(span) === spanId(error.spans[role]));
    const link = element("button", { onclick: () => pickCandidate("") }, clipped(error[role]));
    return element("p", {}, quiet(`${role} `), ...(candidate ? [letterOf(candidate), " "] : []), link, ` (${error.types[role]})`);
  };
  const score = error.score !== null && !error.explanation ? [`score ${error.score.toFixed(1)}`] : [];
  const facts = [error.category, error.cause, ...score, ...comparisons(error)];
  const unexplained = [...(error.cause === "not extracted" ? [paragraph(NOT_EXTRACTED)] : []), paragraph(system.remark, "quiet")];
  return [
    element("p", {}, element("b", { className: error.kind }, `${error.kind} error`), ` · ${facts.join(" · ")}`),
    mention("anaphor"),
    mention("antecedent"),
    ...(error.guessed ? [guessing(system)] : []),
    ...(error.explanation ? explanation(error, system) : unexplained),
  ];
}
