// What the inspector says of the selected error.
"use strict";

const NOT_EXTRACTED = "The system lacks this exact span, or that of every right antecedent.";
const CHANGES = { changed: "wrong in another way in", new: "right in" };

const clipped = (text) => (text.length > 60 ? `${text.slice(0, 59)}…` : text);
const paragraph = (text, className = "") => element("p", { className }, text);
const cell = (tag, text, className = "") => element(tag, { className }, text);
const signed = (weight) => (weight < 0 ? "−" : "+") + Math.abs(weight).toFixed(1);

// Each column is an antecedent, the weights of its features, and their total.
function weights(columns) {
  const row = (cells, className = "") => element("tr", { className }, ...columns.flatMap(cells));
  const heading = ([antecedent], n) => element("th", { colSpan: 2 }, `${n ? "Right" : "Chosen"}: ${antecedent}`);
  const term = (term) => [cell("td", term?.[0] ?? ""), cell("td", term ? signed(term[1]) : "", "number")];
  const terms = columns[0][1].map((_, n) => n).filter((n) => columns.some(([, terms]) => terms[n]));
  return element(
    "table",
    { id: "weights", className: "list wide" },
    row(heading),
    ...terms.map((n) => row(([, terms]) => term(terms[n]))),
    row(([, , total]) => term(["score", total]), "total"),
  );
}

function candidateTable(candidates) {
  const percent = (chance) => (chance < 0.005 ? "< 1%" : chance > 0.995 ? "> 99%" : `${Math.round(100 * chance)}%`);
  const row = ([antecedent, chance, isRight]) =>
    element("tr", {}, cell("td", antecedent), cell("td", isRight ? "right" : "", "passed"), cell("td", percent(chance), "number"));
  const heading = element("tr", {}, element("th", { colSpan: 2 }, "Candidate"), cell("th", "Probability", "number"));
  return element("table", { id: "candidates", className: "list wide" }, heading, ...candidates.map(row));
}

function explanation([verdict, chosen, right, candidates]) {
  const hasWeights = [chosen, right].some((column) => column?.[1].some(Boolean));
  return [
    element("p", { id: "verdict" }, verdict),
    ...(hasWeights ? [weights([chosen, right].filter(Boolean))] : []),
    ...(candidates?.length ? [candidateTable(candidates)] : []),
  ];
}

function guessing(system) {
  const why = system.links.length ? "The system did not make this link" : "The system gave no links";
  return paragraph(`${why}. The antecedent is guessed from the entity that it formed.`, "guess");
}

function changeInWords([system, change]) {
  return change === "fixed" ? `fixed in ${labelOf(system)}` : `${CHANGES[change]} ${labelOf(data.systems[0].name)}`;
}

function detail(error, system, reveal) {
  if (!error) return [paragraph("Pick an error below, or a mention in the text.", "quiet")];
  const mention = (role) => {
    const link = element("button", { onclick: () => reveal(error.spans[role]) }, clipped(error[role]));
    return element("p", {}, element("span", { className: "quiet" }, `${role} `), link, ` (${error.types[role]})`);
  };
  const facts = [error.category, error.cause];
  if (error.score !== null && !error.explanation) facts.push(`score ${error.score.toFixed(1)}`);
  if (error.also_in.length) facts.push(`also in ${error.also_in.map(labelOf).join(", ")}`);
  facts.push(...error.changes.filter(([, change]) => change !== "same").map(changeInWords));
  const unexplained = [...(error.cause === "not extracted" ? [paragraph(NOT_EXTRACTED)] : []), paragraph(system.remark, "quiet")];
  return [
    element("p", {}, element("b", { className: error.kind }, `${error.kind} error`), ` · ${facts.join(" · ")}`),
    mention("anaphor"),
    mention("antecedent"),
    ...(error.guessed ? [guessing(system)] : []),
    ...(error.explanation ? explanation(error.explanation) : unexplained),
  ];
}
