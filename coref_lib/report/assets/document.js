// The document view: its lists, the selected error or entity, and the keyboard.
"use strict";

const NOT_EXTRACTED = "The system lacks this exact span, or that of every right antecedent.";

let view = {};

const anaphorOf = (error) => [error.anaphor_start, error.anaphor_end];
const antecedentOf = (error) => [error.antecedent_start, error.antecedent_end];
const clipped = (text) => (text.length > 60 ? `${text.slice(0, 59)}…` : text);
const selectError = (error) => change({ error: error?.number, entity: "" });
const selectEntity = (entity) => change({ entity: entity === view.entity ? "" : entity, error: "" });

function listItem(isCurrent, onclick, ...children) {
  return element("li", {}, element("button", { onclick, ariaCurrent: isCurrent }, ...children));
}

function listEntities(id, side, chains) {
  const items = (chains ?? []).map((chain, number) => {
    const entity = side + (number + 1);
    const label = element("b", { className: "mention" }, entity);
    label.style.setProperty("--hue", hue(number + 1));
    const text = ` ${clipped(spanText(chain[0]))} (${chain.length})`;
    return listItem(entity === view.entity, () => selectEntity(entity), label, text);
  });
  byId(id)?.replaceChildren(...items);
}

function listErrors() {
  const items = view.errors.map((error) =>
    listItem(
      error === view.error,
      () => selectError(error),
      element("b", { className: error.kind }, error.kind),
      ` ${clipped(spanText(anaphorOf(error)))} → ${clipped(spanText(antecedentOf(error)))}`,
    ),
  );
  byId("errors").replaceChildren(...items);
  const at = view.errors.indexOf(view.error);
  byId("position").textContent = at < 0 ? `${items.length} errors` : `${at + 1} of ${items.length}`;
}

function explanation({ wrong, right, margin, reasons }) {
  const choice = (span) => (span ? `“${clipped(spanText(span))}”` : "no antecedent");
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const rows = reasons.map(([name, a, b, by]) => row("td", [name, a || "–", b || "–", `+${by.toFixed(1)}`]));
  return [
    element("p", {}, `The model chose ${choice(wrong)} over ${choice(right)} by ${margin.toFixed(1)}, mostly for:`),
    element("table", { className: "list wide" }, row("th", ["Feature", "Chosen", "Right", "Weight"]), ...rows),
    element("p", { className: "quiet" }, "A weight also depends on the types of the two mentions."),
  ];
}

function detail(error) {
  if (!error) return [element("p", { className: "quiet" }, "Pick an error below, or a mention in the text.")];
  const mention = (role) => {
    const span = [error[`${role}_start`], error[`${role}_end`]];
    const link = element("button", { onclick: () => reveal(span) }, clipped(spanText(span)));
    return element("p", {}, element("span", { className: "quiet" }, `${role} `), link, ` (${error[`${role}_type`]})`);
  };
  const facts = [error.category, error.cause];
  if (error.score !== null) facts.push(`score ${error.score.toFixed(1)}`);
  if (error.also_in.length) facts.push(`also in ${error.also_in.join(", ")}`);
  return [
    element("p", {}, element("b", { className: error.kind }, `${error.kind} error`), ` · ${facts.join(" · ")}`),
    mention("anaphor"),
    mention("antecedent"),
    ...(error.cause === "not extracted" ? [element("p", {}, NOT_EXTRACTED)] : []),
    ...(error.explanation ? explanation(error.explanation) : []),
  ];
}

function reveal(span) {
  view.marks.get(spanId(span))?.boxes[0].scrollIntoView({ block: "center" });
}

function highlight() {
  const roles = view.error ? { anaphor: anaphorOf(view.error), antecedent: antecedentOf(view.error) } : {};
  for (const [id, mark] of view.marks) {
    for (const drawn of mark.boxes) {
      for (const role of ["anaphor", "antecedent"]) {
        drawn.classList.toggle(role, role in roles && spanId(roles[role]) === id);
      }
      drawn.classList.toggle("chosen", mark.entities.includes(view.entity));
    }
  }
}

// A system that gave no links is shown linking each mention to the one before it.
function decisions(system) {
  if (system.links.length) return system.links;
  return system.chains.flatMap((chain) => chain.slice(1).map((span, before) => [span, chain[before]]));
}

function arrows() {
  const inEntity = ([anaphor]) => view.marks.get(spanId(anaphor))?.entities.includes(view.entity);
  const ofSelection = (link) => inEntity(link) || (view.error && spanId(link[0]) === spanId(anaphorOf(view.error)));
  const links = decisions(view.system).filter((link) => view.arrows === "decisions" || ofSelection(link));
  const errors = view.errors.filter((error) => view.arrows === "errors" && error !== view.error);
  const arrow = (error, extra) => [anaphorOf(error), antecedentOf(error), `${error.kind} ${extra}`];
  return [
    ...links.map((link) => [...link, "decision"]),
    ...errors.map((error) => arrow(error, "")),
    ...(view.error ? [arrow(view.error, "current")] : []),
  ];
}

function render(now) {
  const system = data.systems.find(({ name }) => name === now.system);
  const [before, layers] = [view, `${now.marks} ${now.system}`];
  view = { ...now, system, layers, marks: before.marks, error: system.errors[now.error] };
  view.errors = system.errors.filter((error) => passes(error, now, ["kind", "category", "cause"]));
  if (layers !== before.layers) {
    view.marks = marksOf(now.marks === "response" ? null : data.key, now.marks === "key" ? null : system.chains);
    drawText(view.marks, now.marks === "both");
  }
  if (data.key) {
    listErrors();
    byId("detail").replaceChildren(...detail(view.error));
  }
  listEntities("key-entities", "K", data.key);
  listEntities("response-entities", "R", system.chains);
  highlight();
  drawArrows(view.marks, arrows());
  if (view.error && view.error !== before.error) reveal(anaphorOf(view.error));
  if (view.entity && view.entity !== before.entity && !before.clickedInText) {
    document.querySelector("#text .chosen")?.scrollIntoView({ block: "center" });
  }
}

function step(by) {
  const at = view.errors.indexOf(view.system.errors[state().error]);
  selectError(view.errors.at(at < 0 ? Math.min(by, 0) : (at + by) % view.errors.length));
}

byId("text").onclick = ({ target }) => {
  const mark = view.marks.get(target.closest(".mention")?.dataset.span);
  view.clickedInText = true;
  if (mark) selectEntity(mark.entities[(mark.entities.indexOf(view.entity) + 1) % mark.entities.length]);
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
addEventListener("resize", () => drawArrows(view.marks, arrows()));
start(render, (menu) => (["arrows", "marks"].includes(menu) ? {} : { error: "", entity: "" }));
