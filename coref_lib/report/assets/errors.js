// The list of errors, to which each number of the overview leads.
"use strict";

const ROWS_AT_ONCE = 300;

function isInPlace(error, filters) {
  const page = data.pages[error.page];
  return (
    (!filters.document || page.name === filters.document) &&
    (!filters.field || page.slices[filters.field] === (filters.value ?? ""))
  );
}

const rowId = ({ page, system, id }) => `${id} ${system} ${data.pages[page].name}`;

// The filters go along to the document, and the row is noted for the way back.
function row(error, filters) {
  const page = data.pages[error.page];
  const list = { ...filters, row: rowId(error) };
  const href = page.path + address({ ...list, system: error.system, listed: filters.system, error: error.id });
  const onclick = () => history.replaceState(null, "", address(list));
  const guessed = error.guessed ? [element("span", { className: "quiet" }, " (guessed)")] : [];
  const cells = [
    element("a", { href, onclick, id: list.row }, error.anaphor),
    element("span", {}, error.antecedent, ...guessed),
    ...[error.kind, error.category, error.cause, error.distance],
    element("span", { title: error.system }, labelOf(error.system)),
    page.name,
  ];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

function placeChips({ document, field, value }) {
  return [
    ...(document ? [chip(`document: ${document}`, { document: "", row: "" })] : []),
    ...(field ? [chip(`${field}: ${value}`, { field: "", value: "", row: "" })] : []),
  ];
}

function returnToRow() {
  const link = byId(state().row);
  link?.scrollIntoView({ block: "center" });
  link?.focus({ preventScroll: true });
}

function render(filters) {
  const found = data.errors.filter((error) => passes(error, filters) && isInPlace(error, filters));
  const body = document.querySelector("tbody");
  const showMore = (count) => {
    const shown = body.rows.length;
    found.slice(shown, shown + count).forEach((error) => body.append(row(error, filters)));
    byId("more").hidden = body.rows.length === found.length;
    return body.rows[shown];
  };
  byId("chips").replaceChildren(...chips(filters), ...placeChips(filters));
  const first = document.querySelector("select[name=system]").options[1].value;
  const isAstray = filters.change === "fixed" && filters.system && filters.system !== first;
  const hint = isAstray ? `. Fixed errors are listed under ${labelOf(first)}, which made them.` : "";
  byId("count").textContent = counted(found.length, "error") + hint;
  byId("more").onclick = () => showMore(ROWS_AT_ONCE).querySelector("a").focus();
  body.replaceChildren();
  showMore(Math.max(found.findIndex((error) => rowId(error) === filters.row), 0) + ROWS_AT_ONCE);
  returnToRow();
}

history.scrollRestoration = "manual";
addEventListener("pageshow", returnToRow);
start(render, () => ({ row: "" }));
