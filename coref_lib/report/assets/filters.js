// The filters on errors, which mean the same in the list and in a document.
"use strict";

const OWN_FIELDS = ["system", "kind", "category", "cause", "anaphor_head", "antecedent_head"];
const CHIPS = {
  anaphor_head: "anaphor's head",
  antecedent_head: "antecedent's head",
  also: "also made by",
  unlike: "not made by",
  change: "change",
  versus: "compared with",
};

const labelOf = (system) => (Object.hasOwn(data.labels, system) ? data.labels[system] : system);

function passes(error, filters) {
  const isTheChange = ([system, change]) => change === filters.change && system === (filters.versus || system);
  return (
    OWN_FIELDS.every((name) => !filters[name] || error[name] === filters[name]) &&
    (!filters.also || error.also_in.includes(filters.also)) &&
    (!filters.unlike || ![error.system, ...error.also_in].includes(filters.unlike)) &&
    (!filters.change || error.changes.some(isTheChange))
  );
}

// A chip goes when it is pressed, so the focus moves to the menu before it.
function chip(text, cleared) {
  const onclick = () => ([...document.querySelectorAll("select")].at(-1).focus(), change(cleared));
  return element("button", { type: "button", onclick }, `${text} ✕`);
}

// For the filters that came with the link and have no menu on this page.
function chips(filters) {
  return Object.keys(CHIPS)
    .filter((name) => filters[name] && !document.querySelector(`select[name=${name}]`))
    .map((name) => chip(`${CHIPS[name]}: ${labelOf(filters[name])}`, { [name]: "", row: "" }));
}
