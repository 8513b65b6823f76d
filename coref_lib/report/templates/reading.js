// The reading page: the cast, where each of them appears, and the text with one of them lit.

const MOST_LISTED = 300;
const MOST_ALIASES = 6;
const BINS = 100;
const CASTS = {
  named: ({ type, isNamed }) => type === "person" && isNamed,
  people: ({ type }) => type === "person",
  others: ({ type }) => type !== "person",
};

let view = {};

const boxesOf = (spans) => (spans ?? []).flatMap((span) => view.marks.get(spanId(span))?.boxes ?? []);
const choose = (entity, mention = 0) => change({ entity: entity + 1, mention: mention + 1 });

function openDocument(number) {
  Object.assign(data, JSON.parse(document.querySelectorAll(".document")[number - 1].textContent));
  const marks = marksOf(data.speeches, data.chains);
  drawText(marks, false, Infinity);
  for (const { entities, boxes } of marks.values()) {
    if (entities.at(-1)[0] === "K") for (const box of boxes) box.classList.add("speech");
  }
  byId("title").textContent = document.querySelector("[name=document]").selectedOptions[0].text;
  return marks;
}

// How often the entity is mentioned along the text. A click goes to the nearest mention.
function strip(entity) {
  const chain = data.chains[entity];
  const counts = new Array(BINS).fill(0);
  for (const [first] of chain) counts[Math.floor((first / data.words.length) * BINS)]++;
  const most = Math.max(...counts);
  const bars = counts.map((count, bin) => (count ? `M${bin},1v${-0.2 - (0.8 * count) / most}h1V1z` : ""));
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const attributes = { class: "strip", viewBox: `0 0 ${BINS} 1`, preserveAspectRatio: "none", "aria-hidden": true };
  for (const [name, value] of Object.entries(attributes)) svg.setAttribute(name, value);
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", bars.join(""));
  svg.onclick = ({ clientX }) => {
    const { left, width } = svg.getBoundingClientRect();
    const distance = (at) => Math.abs(chain[at][0] - ((clientX - left) / width) * data.words.length);
    choose(entity, chain.reduce((best, _, at) => (distance(at) < distance(best) ? at : best), 0));
  };
  return svg;
}

function member(entity) {
  const { name, aliases, corpus_entity: id } = data.cast[entity];
  const speeches = data.speeches[entity].length;
  const counts = [counted(data.chains[entity].length, "mention"), ...(speeches ? [counted(speeches, "quotation")] : [])];
  if (id) counts.push(id);
  const others = aliases.slice(0, MOST_ALIASES).join(" · ") + (aliases.length > MOST_ALIASES ? " …" : "");
  const button = element(
    "button",
    { onclick: () => choose(entity), value: entity },
    element("b", {}, name),
    element("span", { className: "quiet" }, ` ${counts.join(", ")}`),
    element("span", { className: "quiet aliases", title: aliases.join("\n") }, others),
  );
  return element("li", {}, button, strip(entity));
}

function listCast(which) {
  const entities = [...data.cast.keys()].filter((entity) => CASTS[which](data.cast[entity]));
  entities.sort((a, b) => data.chains[b].length - data.chains[a].length);
  const rest = entities.length - MOST_LISTED;
  const remark = rest > 0 ? `And ${rest} more: click a mention in the text.` : entities.length ? "" : "None here.";
  byId("cast").replaceChildren(...entities.slice(0, MOST_LISTED).map(member), element("p", { className: "quiet" }, remark));
}

function light({ entity, mention }, isOn) {
  const chain = data.chains[entity];
  for (const box of [...boxesOf(chain), ...boxesOf(data.speeches[entity])]) box.classList.toggle("chosen", isOn);
  for (const box of boxesOf(chain?.slice(mention, mention + 1))) box.classList.toggle("current", isOn);
}

function render(now) {
  const before = view;
  if (before.marks) light(before, false);
  view = { ...now, marks: now.document === before.document ? before.marks : openDocument(now.document) };
  const chain = data.chains[(view.entity = now.entity - 1)];
  view.mention = chain?.[now.mention - 1] ? now.mention - 1 : 0;
  if (view.marks !== before.marks || view.cast !== before.cast) listCast(view.cast);
  light(view, true);
  for (const button of byId("cast").querySelectorAll("button")) button.ariaCurrent = Number(button.value) === view.entity;
  byId("chosen").replaceChildren(chain ? element("b", {}, data.cast[view.entity].name) : "Pick someone here or in the text.");
  byId("position").textContent = chain ? `${view.mention + 1} of ${chain.length}` : "";
  byId("next").disabled = byId("previous").disabled = !chain;
  const hasMoved = view.entity !== before.entity || view.mention !== before.mention;
  if (chain && hasMoved && !before.clickedInText) boxesOf([chain[view.mention]])[0]?.scrollIntoView({ block: "center" });
}

function step(by) {
  const [entity, mention] = [state().entity - 1, (state().mention ?? 1) - 1];
  const count = data.chains[entity]?.length;
  if (count) choose(entity, (mention + by + count) % count);
}

byId("text").onclick = ({ target }) => {
  const mark = view.marks.get(target.closest(".mention:not(.speech)")?.dataset.span);
  if (!mark) return;
  const entity = mark.entities.at(-1).slice(1) - 1;
  const mention = data.chains[entity].findIndex((span) => spanId(span) === spanId(mark.span));
  view.clickedInText = entity !== view.entity || mention !== view.mention;
  choose(entity, mention);
};
byId("next").onclick = () => step(1);
byId("previous").onclick = () => step(-1);
addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
  if (ctrlKey || metaKey || altKey || target.tagName === "SELECT") return;
  if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
  if (key === "Escape") change({ entity: "", mention: "" });
});
start(render, (menu) => (menu === "document" ? { entity: "", mention: "" } : {}));
