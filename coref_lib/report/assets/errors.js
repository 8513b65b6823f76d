// The list of errors, to which each number of the overview leads.
"use strict";

const ROWS_AT_ONCE = 300;

function matches(error, filters) {
  const page = data.pages[error.page];
  return (
    passes(error, filters, ["system", "kind", "category", "cause", "anaphor_head", "antecedent_head"]) &&
    (!filters.also || error.also_in.includes(filters.also)) &&
    (!filters.unlike || ![error.system, ...error.also_in].includes(filters.unlike)) &&
    (!filters.document || page.name === filters.document) &&
    (!filters.field || page.slices[filters.field] === (filters.value ?? ""))
  );
}

function row(error) {
  const page = data.pages[error.page];
  const href = page.path + address({ system: error.system, error: error.number });
  const cells = [
    element("a", { href }, error.anaphor),
    ...[error.antecedent, error.kind, error.category, error.cause, error.distance],
    ...[error.system, page.name],
  ];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

// Filters that came with the link and have no menu.
function chips(filters) {
  const chip = (label, cleared) =>
    element("button", { type: "button", onclick: () => change(cleared) }, `${label} ✕`);
  const named = ["document", "anaphor_head", "antecedent_head"].filter((name) => filters[name]);
  return [
    ...named.map((name) => chip(`${name.replace("_", " ")}: ${filters[name]}`, { [name]: "" })),
    ...(filters.field ? [chip(`${filters.field}: ${filters.value}`, { field: "", value: "" })] : []),
  ];
}

start((filters) => {
  const found = data.errors.filter((error) => matches(error, filters));
  const body = document.querySelector("tbody");
  const showMore = () => {
    body.append(...found.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE).map(row));
    byId("more").hidden = body.rows.length === found.length;
  };
  byId("chips").replaceChildren(...chips(filters));
  byId("count").textContent = `${found.length.toLocaleString("en")} error${found.length === 1 ? "" : "s"}`;
  byId("more").onclick = showMore;
  body.replaceChildren();
  showMore();
});
