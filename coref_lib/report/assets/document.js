// The document view: the selected error, its candidates, the picked entity, and the keyboard.
"use strict";

const SIDES = { both: "KR", key: "K", response: "R" };

let view = {};

const selectError = (error) => change({ system: view.system.name, error: error?.id, candidate: "", mention: "" });
const pickEntity = (entity) => change({ entity: entity === view.entity ? "" : entity, mention: "" });
const redrawArrows = () => drawArrows(view.marks, arrows());
const boxesOf = (span) => view.marks.get(spanId(span))?.boxes ?? [];
const after = (item, items) => items[(items.indexOf(item) + 1) % items.length];

// Asked for again, a candidate is brought back to the screen.
function pickCandidate(letter) {
  if (letter !== (view.candidate ?? "")) return change({ candidate: letter });
  showSelectedError();
  redrawArrows();
}

// The candidates that are lit beside the error's own two mentions.
function rivals() {
  const isShown = (it) => (view.candidate ? it.letter === view.candidate : it.isNamed);
  const isOwn = (span) => Object.values(view.error.spans).some((own) => spanId(own) === spanId(span));
  return view.candidates.filter((it) => it.span && isShown(it) && !isOwn(it.span)).map(({ span }) => span);
}

function listEntities(id, side, chains) {
  list(id, chains, view.entity?.[0] === side ? view.entity.slice(1) - 1 : -1, (chain, number) => {
    const entity = side + (number + 1);
    const label = element("b", { className: "mention" }, entity);
    label.style.setProperty("--first-hue", hue(number + 1));
    return [() => pickEntity(entity), label, ` ${clipped(spanText(chain[0]))} (${chain.length})`];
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
  const { anaphor, antecedent } = view.error?.spans ?? {};
  const lit = { anaphor: [anaphor], antecedent: [antecedent], rival: rivals(), chosen: view.chain, reached: [view.chain[view.mention - 1]] };
  for (const [name, spans] of Object.entries(lit)) {
    for (const box of byId("text").querySelectorAll(`.${name}`)) box.classList.remove(name);
    for (const box of spans.filter(Boolean).flatMap(boxesOf)) box.classList.add(name);
  }
  for (const box of byId("text").querySelectorAll("[data-letter]")) delete box.dataset.letter;
  for (const { letter, span } of view.candidates.filter(({ span }) => span)) boxesOf(span)[0]?.setAttribute("data-letter", letter);
  byId("text").classList.toggle("has-error", Boolean(view.error));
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
  for (const { span } of system.errors.flatMap(candidatesOf)) {
    if (span && span[0] < span[1] && !marks.has(spanId(span))) marks.set(spanId(span), { span, entities: [], boxes: [] });
  }
  const guessed = guesses(system);
  const name = system.links.length || !guessed.length ? (guessed.length ? "decisions and guesses" : "decisions") : "guesses";
  document.querySelector("[name=arrows] [value=decisions]").text = name;
  byId("guessing").hidden = !guessed.length;
  return { marks, guesses: guessed, runs: drawText(marks, Boolean(data.key), RUN_LENGTH) };
}

function renderErrors(now, before) {
  if (now.error && !view.error) complain(`There is no error “${now.error}” here.`);
  listErrors();
  listEntities("key-entities", "K", data.key);
  byId("chips").replaceChildren(...chips(now));
  if (view.error !== before.error || !before.system) {
    const hadFocus = byId("detail").contains(document.activeElement);
    byId("detail").replaceChildren(...detail(view.error, view.system));
    byId("inspector").scrollTop = 0;
    if (hadFocus) byId("next").focus({ preventScroll: true });
  }
  for (const button of document.querySelectorAll("#candidates button")) button.ariaPressed = button.value === view.candidate;
  const { listed, error, candidate, entity, mention, marks, arrows, ...filters } = now;
  byId("to-errors").hash = address({ ...filters, system: listed });
}

function renderEntity() {
  const { entity, chain, mention } = view;
  listEntities("response-entities", "R", view.system.chains);
  byId("picked").hidden = !chain.length;
  const count = chain[mention - 1] ? `${mention} of ${chain.length}` : counted(chain.length, "mention");
  if (chain.length) byId("entity").replaceChildren(element("b", {}, entity), ` ${clipped(spanText(chain[0]))} `, quiet(count));
}

// The text moves only to show an error, a candidate or a mention that the reader asked for.
function render(now) {
  const [before, system] = [view, data.systems.find(({ name }) => name === now.system)];
  const place = before.runs && scrollY > 0 && placeIn(before.runs);
  const { marks, guesses, runs } = system === before.system ? before : openSystem(system);
  view = { ...now, system, marks, guesses, runs, sides: SIDES[now.marks ?? "both"] };
  view.error = system.errors.find(({ id }) => id === now.error);
  view.errors = system.errors.filter((error) => passes(error, now));
  view.candidates = candidatesOf(view.error);
  view.chain = { K: data.key, R: system.chains }[now.entity?.[0]]?.[now.entity.slice(1) - 1] ?? [];
  byId("text").dataset.sides = view.sides;
  if (data.key) renderErrors(now, before);
  renderEntity();
  highlight();
  const moved = (...names) => names.some((name) => view[name] !== before[name]);
  if (!view.error) unfold();
  if (view.error && moved("error", "candidate", "sides")) showSelectedError();
  else if (view.mention && moved("mention")) showMention(view.chain[view.mention - 1]);
  else if (!before.system) showMention(view.chain[0]);
  else returnTo(place, runs);
  redrawArrows();
}

// Where a small screen has no room for all, it shows the anaphor with what was asked for.
function showSelectedError() {
  const { anaphor, antecedent } = view.error.spans;
  const show = (...spans) => showTogether(view.runs, [anaphor, ...spans], redrawArrows);
  if (view.runs.length && !show(antecedent, ...rivals())) show((view.candidate && rivals()[0]) || antecedent);
}

function showMention(span) {
  if (span && view.runs.length) showTogether(view.runs, [span]);
}

// From an error that the filters leave out, it goes on to the nearest that they keep.
function step(by) {
  const every = by > 0 ? view.system.errors : view.system.errors.toReversed();
  const from = every.findIndex(({ id }) => id === view.error?.id) + 1;
  selectError([...every.slice(from), ...every.slice(0, from)].find((error) => view.errors.includes(error)));
}

// The first step is from where the reader is.
function stepInEntity(by) {
  const { chain, runs } = view;
  if (!chain.length) return;
  const word = view.error?.spans.anaphor[0] ?? placeIn(runs)?.word ?? data.words.length;
  const earlier = chain.filter(([start]) => start < word).length;
  const next = view.mention ? view.mention - 1 + by : earlier - (by < 0);
  change({ mention: ((next + chain.length) % chain.length) + 1 });
}

const entitiesAt = (id) => view.marks.get(id)?.entities.filter(([side]) => view.sides.includes(side)) ?? [];

// The selection passes to the other system's error at the same anaphor, and the filters stay.
function withSystem(name) {
  const errors = data.systems.find((system) => system.name === name)?.errors ?? [];
  const same = errors.filter(({ spans }) => view.error && spanId(spans.anaphor) === spanId(view.error.spans.anaphor));
  const error = same.find(({ kind }) => kind === view.error.kind) ?? same[0];
  const entity = view.entity?.[0] === "K" ? {} : { entity: "", mention: "" };
  return { ...entity, error: error?.id, candidate: "", listed: view.listed && name, row: "" };
}

const KEYS = {
  n: () => stepInEntity(1),
  p: () => stepInEntity(-1),
  Escape: () => (view.entity ? pickEntity("") : selectError(null)),
};
if (data.key) {
  byId("next").onclick = KEYS.j = () => step(1);
  byId("previous").onclick = KEYS.k = () => step(-1);
  KEYS.c = () => view.error && pickCandidate(after(view.candidate ?? "", ["", ...view.candidates.flatMap(({ letter }) => letter || [])]));
  KEYS.e = () => view.error && pickEntity(after(view.entity ?? "", ["", ...entitiesAt(spanId(view.error.spans.anaphor))]));
  KEYS.s = () => {
    const { name } = after(view.system, data.systems);
    change({ ...withSystem(name), system: name });
  };
}
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault(); // or a menu that has the focus would take the letter too
  KEYS[event.key]();
});
byId("next-mention").onclick = KEYS.n;
byId("previous-mention").onclick = KEYS.p;
byId("text").onclick = ({ target }) => {
  for (let box = target.closest(".mention"); box; box = box.parentNode.closest(".mention")) {
    const entities = entitiesAt(box.dataset.span);
    if (entities.length) return pickEntity(after(view.entity, entities));
  }
};
history.scrollRestoration = "manual";
addEventListener("resize", redrawArrows);
start(render, (menu, value) => (menu === "system" ? withSystem(value) : {}));
