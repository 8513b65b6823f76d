// The document view: its lists, the selected error or entity, and the keyboard.
"use strict";

const MOST_LISTED = 400; // on either side of the selection, which keeps a novel quick
const SIDES = { both: "KR", key: "K", response: "R" };

let view = {};

const selectError = (error) => change({ system: view.system.name, error: error?.number, entity: "" });
const selectEntity = (entity) => change({ entity: entity === view.entity ? "" : entity, error: "" });
const redrawArrows = () => drawArrows(view.marks, arrows());
const reveal = (span) => view.marks.get(spanId(span))?.boxes[0].scrollIntoView({ block: "center" });

function list(id, items, current, itemOf) {
  const first = Math.max(current - MOST_LISTED, 0);
  const shown = items.slice(first, first + 2 * MOST_LISTED).map((item, n) => {
    const [onclick, ...children] = itemOf(item, first + n);
    return element("li", {}, element("button", { onclick, ariaCurrent: first + n === current }, ...children));
  });
  const rest = items.length - first - shown.length;
  const hadFocus = byId(id).contains(document.activeElement);
  byId(id).replaceChildren(...shown, ...(rest ? [element("li", { className: "quiet" }, `and ${rest} after these`)] : []));
  const item = shown[current - first];
  if (item) byId(id).scrollTop = item.offsetTop - byId(id).clientHeight / 2;
  if (hadFocus) item?.firstChild.focus({ preventScroll: true });
}

function listEntities(id, side, chains) {
  list(id, chains, view.entity?.[0] === side ? view.entity.slice(1) - 1 : -1, (chain, number) => {
    const entity = side + (number + 1);
    const label = element("b", { className: "mention" }, entity);
    label.style.setProperty("--first-hue", hue(number + 1));
    return [() => selectEntity(entity), label, ` ${clipped(spanText(chain[0]))} (${chain.length})`];
  });
}

function listErrors() {
  const at = view.errors.indexOf(view.error);
  list("errors", view.errors, at, (error) => [
    () => selectError(error),
    element("b", { className: error.kind }, error.kind),
    ` ${clipped(error.anaphor)} → ${clipped(error.antecedent)}${error.guessed ? " (guessed)" : ""}`,
  ]);
  const count = view.errors.length;
  byId("position").textContent = at < 0 ? counted(count, "error") : `${at + 1} of ${count} in this document`;
}

function highlight() {
  for (const [id, mark] of view.marks) {
    for (const drawn of mark.boxes) {
      for (const role of ["anaphor", "antecedent"]) {
        drawn.classList.toggle(role, Boolean(view.error) && spanId(view.error.spans[role]) === id);
      }
      drawn.classList.toggle("chosen", mark.entities.includes(view.entity));
    }
  }
}

// Where the system gave no link for a mention, the one before it in its entity is a guess.
function guesses({ chains, links }) {
  const linked = new Set(links.flatMap(([anaphor]) => spanId(anaphor)));
  const steps = chains.flatMap((chain) => chain.slice(1).map((span, before) => [span, chain[before]]));
  return steps.filter(([anaphor]) => !linked.has(spanId(anaphor)));
}

function arrows() {
  const isSelected = ([anaphor]) => view.error && spanId(anaphor) === spanId(view.error.spans.anaphor);
  const inEntity = ([anaphor]) => view.marks.get(spanId(anaphor))?.entities.includes(view.entity);
  const isWanted = (link) => view.arrows === "decisions" || inEntity(link);
  const errors = view.errors.filter((error) => view.arrows === "errors" && error !== view.error);
  const arrow = ({ spans, kind, guessed }, more) => [spans.anaphor, spans.antecedent, `${kind} ${guessed ? "guess" : ""} ${more}`];
  return [
    ...view.system.links.filter((link) => isWanted(link) || isSelected(link)).map((link) => [...link, "decision"]),
    ...view.guesses.filter(isWanted).map((link) => [...link, "guess"]),
    ...errors.map((error) => arrow(error, "")),
    ...(view.error ? [arrow(view.error, "current")] : []),
  ];
}

function openSystem(system) {
  const marks = marksOf(data.key, system.chains);
  const guessed = guesses(system);
  const name = system.links.length || !guessed.length ? (guessed.length ? "decisions and guesses" : "decisions") : "guesses";
  document.querySelector("[name=arrows] [value=decisions]").text = name;
  byId("guessing").hidden = !guessed.length;
  return { marks, guesses: guessed, runs: drawText(marks, Boolean(data.key), RUN_LENGTH) };
}

function renderErrors(now) {
  if (now.error && !view.error) complain(`There is no error “${now.error}” here.`);
  listErrors();
  listEntities("key-entities", "K", data.key);
  byId("chips").replaceChildren(...chips(now));
  byId("detail").replaceChildren(...detail(view.error, view.system, reveal));
  const { listed, error, entity, marks, arrows, ...filters } = now;
  byId("to-errors").hash = now.row ? address({ ...filters, system: listed }) : "";
}

function render(now) {
  const [before, system] = [view, data.systems.find(({ name }) => name === now.system)];
  const { marks, guesses, runs } = system === before.system ? before : openSystem(system);
  view = { ...now, system, marks, guesses, runs, sides: SIDES[now.marks ?? "both"] };
  view.error = system.errors.find(({ number }) => String(number) === now.error);
  view.errors = system.errors.filter((error) => passes(error, now));
  byId("text").dataset.sides = view.sides;
  if (data.key) renderErrors(now);
  listEntities("response-entities", "R", system.chains);
  highlight();
  if (view.error !== before.error || view.sides !== before.sides) showSelectedError();
  if (view.entity && view.entity !== before.entity) {
    (before.clicked ?? document.querySelector("#text .chosen"))?.scrollIntoView({ block: before.clicked ? "nearest" : "center" });
  }
  redrawArrows();
}

function showSelectedError() {
  const { anaphor, antecedent } = view.error?.spans ?? {};
  if (anaphor && view.runs.length) showBoth(view.runs, antecedent, anaphor, redrawArrows);
  else unfold();
}

// From an error that the filters leave out, it goes on to the nearest that they keep.
function step(by) {
  const number = state().error ?? (by > 0 ? -1 : Infinity);
  const next = view.errors.find((error) => error.number > number) ?? view.errors[0];
  selectError(by > 0 ? next : (view.errors.findLast((error) => error.number < number) ?? view.errors.at(-1)));
}

byId("text").onclick = ({ target }) => {
  for (let box = target.closest(".mention"); box; box = box.parentNode.closest(".mention")) {
    const entities = view.marks.get(box.dataset.span).entities.filter(([side]) => view.sides.includes(side));
    if (!entities.length) continue;
    view.clicked = box;
    return selectEntity(entities[(entities.indexOf(view.entity) + 1) % entities.length]);
  }
};
if (data.key) {
  byId("next").onclick = () => step(1);
  byId("previous").onclick = () => step(-1);
  addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
    if (ctrlKey || metaKey || altKey) return;
    if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
    if (key === "Escape") selectError(null);
  });
}
history.scrollRestoration = "manual";
addEventListener("resize", redrawArrows);
start(render, (menu) => (["arrows", "marks"].includes(menu) ? {} : { error: "", entity: "", row: "" }));
