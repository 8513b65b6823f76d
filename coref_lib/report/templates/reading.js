// The reading page: what the address asks for, and the ways to change it. Its numbers count from 1.

const NOWHERE = { entity: "", mention: "", quotation: "", found: "" };
const narrowScreen = matchMedia("(max-width: 860px)");

let shown = {}; // `entity` counts from 0 here, and `current` is a mention or a quotation
let latestRender = 0;
let staysPut = false; // a click in the text must not move it

const quotationsOf = (entity) => data.cast[entity]?.quotations ?? data.quotations;

async function openDocument(number) {
  const text = await loadDocument(number);
  for (const member of text.cast) member.quotations = [];
  for (const quotation of text.quotations) text.cast[quotation[3]]?.quotations.push(quotation);
  return text;
}

// What the address names, as far as the open document has it.
function placeIn({ entity: number, mention, quotation, found }) {
  const entity = data.cast[number - 1] ? number - 1 : undefined;
  const chain = data.chains[entity] ?? [];
  const current = quotationsOf(entity)[quotation - 1] ?? chain[mention - 1] ?? chain[0];
  const [first, end] = found?.match(/^(\d+)-(\d+)$/)?.slice(1).map(Number) ?? [];
  return { entity, current, passage: first < end && end <= data.words.length ? [first, end] : undefined };
}

async function renderPage(now) {
  const own = ++latestRender;
  let number = Number(now.document ?? 1);
  if (!(Number.isInteger(number) && number >= 1 && number <= documentCount)) {
    complain(`There is no document “${now.document}” here. Shown instead: the first.`);
    [number, now] = [1, { ...now, ...NOWHERE }];
  }
  const text = number === shown.number ? null : await openDocument(number);
  if (own !== latestRender) return;
  Object.assign(data, text);
  const before = shown;
  // A text without characters opens with what it does have.
  const cast = state().cast ? now.cast : (Object.keys(CASTS).find((which) => data.cast.some(CASTS[which])) ?? now.cast);
  shown = { ...now, ...placeIn(now), number, cast };
  const changed = (...names) => !before.number || names.some((name) => shown[name] !== before[name]);
  if (text) renderTitle();
  if (text || String(shown.passage) !== String(before.passage)) showText(shown.passage);
  renderLists(changed);
  renderBar();
  lightSpans(data.chains[shown.entity] ?? [], data.cast[shown.entity]?.quotations ?? [], shown.current);
  const target = shown.current ?? shown.passage;
  if (target && changed("current", "found", "number") && !staysPut) scrollToSpan(target);
  else if (text) scrollTo(0, 0);
  if (!before.number) showLists(!target);
}

function renderTitle() {
  byId("title").textContent = data.name;
  document.title = `${data.name} · coref-beam`;
  byId("paging").hidden = tabOf("documents").hidden = documentCount < 2;
  byId("which").textContent = `Document ${shown.number.toLocaleString("en")} of ${documentCount.toLocaleString("en")}`;
}

function renderLists(changed) {
  const pattern = patternOf(shown.search ?? "");
  if (document.activeElement !== byId("search")) byId("search").value = shown.search ?? "";
  Object.assign(byId("cast").querySelector("select"), { value: shown.cast, hidden: Boolean(pattern) });
  tabOf("passages").hidden = !pattern;
  if (changed("number", "cast", "search")) listCast(shown.cast, pattern);
  if (changed("number", "search")) listPassages(pattern);
  if (changed("search", "with")) shown.with ? listDocumentsWith(shown.with) : listDocuments(pattern);
  const bearer = shown.with && data.cast.find((member) => member.corpus_entity === shown.with);
  byId("sharing").hidden = !shown.with;
  byId("sharing").firstChild.textContent = bearer ? `With ${bearer.name} (${shown.with})` : `With ${shown.with}`;
  const tabs = [...byId("tabs").children];
  const open = tabs.find((tab) => tab.value === shown.list && !tab.hidden) ?? tabs[0];
  for (const tab of tabs) {
    tab.ariaPressed = tab === open;
    byId(tab.value).hidden = tab !== open;
  }
  byId("way-back").textContent = open.firstChild.textContent.trim();
  if (changed("list", "search", "with")) byId("listed").scrollTop = 0;
  markChosen();
}

function sureness() {
  const { entity, current } = shown;
  if (!current) return "";
  const [, , confidence, , speaker] = current;
  if (speaker === null) return "No speaker was found.";
  if (current === data.chains[entity]?.[data.cast[entity].representative]) return "This mention gives the entity its name.";
  const claim = speaker ? `${speaker} says this` : `this is ${data.cast[entity].name}`;
  if (confidence === null) return `The model does not say how sure it is that ${claim}.`;
  // Rounded down, so that nothing doubtful reads as 50%, and nothing short of certain as 100%.
  const percent = Math.floor(100 * confidence + 1e-9);
  return `${isDoubtful(current) ? "Doubtful: " : ""}${percent}% sure that ${claim}.`;
}

function renderBar() {
  const { entity, current } = shown;
  byId("chosen").textContent = data.cast[entity]?.name ?? "Pick someone";
  byId("sureness").textContent = sureness();
  byId("sureness").className = current && isDoubtful(current) ? "in-doubt" : "";
  for (const [noun, spans] of [["mention", data.chains[entity] ?? []], ["quotation", quotationsOf(entity)]]) {
    const [steps, at] = [byId(`${noun}s`), spans.indexOf(current) + 1];
    const position = `${noun} ${at.toLocaleString("en")} of ${spans.length.toLocaleString("en")}`;
    steps.querySelector("span").textContent = at ? position : counted(spans.length, noun);
    steps.hidden = !spans.length;
  }
  renderElsewhere(data.cast[entity]?.corpus_entity);
}

async function renderElsewhere(id) {
  const button = byId("elsewhere");
  if (button.value === id) return;
  Object.assign(button, { value: id ?? "", hidden: true });
  const others = id && documentCount > 1 ? (await documentsWith(id)).length - 1 : 0;
  if (others && button.value === id) Object.assign(button, { hidden: false, textContent: `In ${counted(others, "other document")}` });
}

// A narrow screen has room for either the lists or the text. The text keeps its place meanwhile.
function showLists(areShown) {
  const hadFocus = byId("lists").contains(document.activeElement);
  byId("reading").classList.toggle("listing", areShown);
  if (hadFocus && !areShown && narrowScreen.matches) byId("switch").focus();
}

function goTo(place) {
  showLists(false);
  const isThere = address({ ...state(), ...NOWHERE, ...place }) === address(state());
  if (isThere && (shown.current ?? shown.passage)) scrollToSpan(shown.current ?? shown.passage);
  change({ ...NOWHERE, ...place });
}

const goToMention = (entity, at) => goTo({ entity: entity + 1, mention: at + 1 });
const goToQuotation = (entity, at) => goTo({ entity: entity === undefined ? "" : entity + 1, quotation: at + 1 });

// The browser's Back returns to the document before.
function goToDocument(number, place) {
  location.assign(address({ ...state(), ...NOWHERE, ...place, document: number }));
}

// To the mention that is nearest to this fraction of the text.
function goAlong(entity, fraction) {
  const distances = data.chains[entity]?.map(([first]) => Math.abs(first - fraction * data.words.length));
  if (distances) goToMention(entity, distances.reduce((best, own, at) => (own < distances[best] ? at : best), 0));
}

// The next of some spans, or the one before, from wherever the reader is. It goes round at the ends.
function neighbour(spans, by) {
  const { current, passage } = placeIn(state());
  const at = spans.indexOf(current);
  if (at >= 0) return (at + by + spans.length) % spans.length;
  const word = (current ?? passage)?.[0] ?? firstWordOnScreen();
  const found = by > 0 ? spans.findIndex(([, end]) => end > word) : spans.findLastIndex(([first]) => first < word);
  return found >= 0 ? found : by > 0 ? 0 : spans.length - 1;
}

function stepMention(by) {
  const { entity } = placeIn(state());
  if (entity !== undefined) goToMention(entity, neighbour(data.chains[entity], by));
}

function stepQuotation(by) {
  const { entity } = placeIn(state());
  if (quotationsOf(entity).length) goToQuotation(entity, neighbour(quotationsOf(entity), by));
}

function stepAnyMention(by) {
  const all = data.chains.flat().sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  const mention = all[neighbour(all, by)];
  const entity = data.chains.findIndex((chain) => chain.includes(mention));
  if (mention) goToMention(entity, data.chains[entity].indexOf(mention));
}

function stepDocument(by) {
  const number = (Number(state().document) || 1) - 1 + by;
  if (documentCount > 1) goToDocument(((number + documentCount) % documentCount) + 1, {});
}

function openList(list, values = {}) {
  showLists(true);
  change({ list, ...values });
}

function openCast() {
  openList("cast");
  tabOf("cast").focus();
}

function openOtherDocuments() {
  if (byId("elsewhere").hidden) return;
  openList("documents", { with: byId("elsewhere").value, search: "" });
  tabOf("documents").focus();
}

function openText() {
  showLists(false);
  byId("text").focus({ preventScroll: true });
}

function openSearch() {
  showLists(true);
  byId("search").focus();
  byId("search").select();
}

byId("text").onclick = ({ target }) => {
  const box = target.closest(".referring, .speech");
  if (!box || !getSelection().isCollapsed) return;
  const { span, entities } = textMarks.get(box.dataset.span);
  const isClicked = (each) => spanId(each) === spanId(span);
  staysPut = true;
  if (box.matches(".referring")) {
    const entity = entities.at(-1).slice(1) - 1;
    change({ quotation: "", entity: entity + 1, mention: data.chains[entity].findIndex(isClicked) + 1 });
  } else {
    const entity = data.quotations.find(isClicked)[3];
    change({ mention: "", entity: entity === null ? "" : entity + 1, quotation: quotationsOf(entity).findIndex(isClicked) + 1 });
  }
  staysPut = false;
};
for (const [id, step] of [["mentions", stepMention], ["quotations", stepQuotation]]) {
  for (const button of byId(id).querySelectorAll("button")) button.onclick = () => step(Number(button.value));
}
for (const tab of byId("tabs").children) tab.onclick = () => openList(tab.value);
byId("earlier").onclick = () => stepDocument(-1);
byId("later").onclick = () => stepDocument(1);
byId("elsewhere").onclick = openOtherDocuments;
byId("unshare").onclick = () => {
  change({ with: "" });
  tabOf("documents").focus();
};
byId("switch").onclick = () => showLists(!byId("reading").matches(".listing"));
byId("search").oninput = ({ target }) => change({ search: target.value, with: "" });
byId("search").onkeydown = ({ key }) => {
  if (key === "Enter") (byId("listed").querySelector("section:not([hidden]) .entry") ?? tabOf("passages")).focus();
  if (key === "Escape" && !byId("search").value) byId("search").blur();
};

const SHORTCUTS = {
  j: () => stepMention(1),
  k: () => stepMention(-1),
  n: () => stepQuotation(1),
  p: () => stepQuotation(-1),
  l: () => stepAnyMention(1),
  h: () => stepAnyMention(-1),
  "]": () => stepDocument(1),
  "[": () => stepDocument(-1),
  o: openOtherDocuments,
  c: openCast,
  t: openText,
  "/": openSearch,
  Escape: () => change(NOWHERE),
  ...Array.from({ length: 10 }, (_, digit) => () => goAlong(shown.entity, digit / 10)),
};
addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (ctrlKey || metaKey || altKey || !SHORTCUTS[key] || !shown.number || target.matches?.("input, select")) return;
  event.preventDefault();
  SHORTCUTS[key]();
});
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  byId("complaints").replaceChildren();
  complain(event.reason.message);
  showLists(true);
});
start(renderPage);
