// The lists beside the text: the cast, the passages that a search finds, and the documents.

const LISTED_AT_ONCE = 50;
const MOST_ALIASES = 6;
const STRIP_BINS = 100;
const WORDS_AROUND = 7;
const isAlive = ({ type }) => type === "person" || type === "animal";
const CASTS = {
  named: (member) => isAlive(member) && (member.isNamed || (member.type === "animal" && member.quotations.length > 0)),
  people: isAlive,
  others: (member) => !isAlive(member),
};

const quietly = (text) => element("span", { className: "quiet" }, text);
const tabOf = (list) => byId("tabs").querySelector(`[value=${list}]`);
const entryButton = (onclick, ...children) => element("button", { onclick, className: "entry" }, ...children);

// Lists some of `items` at a time, which may be slow to come. Without a `total`, it counts those.
// `row` gives null for one to leave out.
function fillList(name, items, row, total) {
  const list = element("ol");
  byId(name).querySelector("ol").replaceWith(list);
  const showCount = (text) => (tabOf(name).lastChild.textContent = text);
  const source = (async function* () { yield* items; })();
  const last = list.appendChild(element("li", { className: "last quiet" }));
  const extend = async () => {
    last.replaceChildren("Searching…");
    showCount(total?.toLocaleString("en") ?? "…");
    const added = [];
    let isDone = false;
    while (!isDone && added.length < LISTED_AT_ONCE) {
      const { value, done } = await source.next();
      if (!list.isConnected) return []; // a later list has taken its place
      const made = (isDone = done) ? null : row(value);
      if (made) added.push(list.insertBefore(made, last));
    }
    const count = list.children.length - 1;
    isDone ||= count === total;
    if (total === undefined) showCount(count.toLocaleString("en") + (isDone ? "" : "+"));
    const more = element("button", { onclick: async () => (await extend())[0]?.firstChild.focus() }, "Show more");
    last.replaceChildren(isDone ? (count ? "" : "None here.") : more);
    markChosen();
    return added;
  };
  extend();
}

function markChosen() {
  const { entity, document = "1", found } = state();
  for (const [list, value] of [["cast", entity], ["documents", document], ["passages", found]]) {
    for (const button of byId(list).querySelectorAll(".entry")) button.ariaCurrent = button.value === value;
  }
}

// How often the entity is mentioned along the text. The doubtful part of a bar is paler.
function mentionStrip(entity) {
  const countsOf = (mentions) => {
    const counts = new Array(STRIP_BINS).fill(0);
    for (const [first] of mentions) counts[Math.floor((first / data.words.length) * STRIP_BINS)]++;
    return counts;
  };
  const all = countsOf(data.chains[entity]);
  const sure = countsOf(data.chains[entity].filter((mention) => !isDoubtful(mention)));
  const most = Math.max(...all);
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const attributes = { class: "strip", viewBox: `0 0 ${STRIP_BINS} 1`, preserveAspectRatio: "none", "aria-hidden": true };
  for (const [name, value] of Object.entries(attributes)) svg.setAttribute(name, value);
  for (const counts of [all, sure]) {
    const height = (count, bin) => (0.2 + (0.8 * all[bin]) / most) * (count / all[bin]);
    const bars = counts.map((count, bin) => (count ? `M${bin},1v${-height(count, bin)}h1V1z` : ""));
    svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", bars.join(""));
  }
  svg.onclick = ({ clientX }) => {
    const { left, width } = svg.getBoundingClientRect();
    goAlong(entity, (clientX - left) / width);
  };
  return svg;
}

function countWithDoubts(spans, noun) {
  const doubtful = spans.filter(isDoubtful).length;
  return counted(spans.length, noun) + (doubtful ? ` (${doubtful.toLocaleString("en")} doubtful)` : "");
}

function castRow(entity) {
  const { name, aliases, quotations } = data.cast[entity];
  const counts = [countWithDoubts(data.chains[entity], "mention")];
  if (quotations.length) counts.push(countWithDoubts(quotations, "quotation"));
  const others = aliases.slice(0, MOST_ALIASES).join(" · ") + (aliases.length > MOST_ALIASES ? " …" : "");
  const button = entryButton(
    () => goToMention(entity, 0),
    element("b", {}, name),
    element("span", { className: "aliases", title: aliases.join("\n") }, others),
    quietly(counts.join(", ")),
  );
  button.value = entity + 1;
  return element("li", {}, button, mentionStrip(entity));
}

// A search looks among entities of every type.
function listCast(which, pattern) {
  const isFound = ({ name, aliases }) => [name, ...aliases].some((each) => matches(pattern, each));
  const entities = [...data.cast.keys()].filter((entity) => (pattern ? isFound : CASTS[which])(data.cast[entity]));
  entities.sort((a, b) => data.chains[b].length - data.chains[a].length);
  fillList("cast", entities, castRow, entities.length);
}

function excerpt(text, [first, end]) {
  const words = (from, to) => spacedWords(text, Math.max(from, 0), to).join("");
  const [before, own, after] = [words(first - WORDS_AROUND, first), words(first, end), words(end, end + WORDS_AROUND)];
  const found = own.trimEnd();
  return element("span", { className: "excerpt" }, before, element("mark", {}, found), own.slice(found.length), after);
}

function listPassages(pattern) {
  const passages = pattern ? findPassages(data, pattern) : [];
  const row = (span) => {
    const button = entryButton(() => goTo({ found: spanId(span) }), excerpt(data, span));
    return element("li", {}, Object.assign(button, { value: spanId(span) }));
  };
  fillList("passages", passages, row, passages.length);
}

function documentRow({ number, name }, place, ...about) {
  const open = () => {
    showLists(false);
    goToDocument(number, place);
  };
  const button = entryButton(open, element("b", {}, name), ...about);
  return element("li", {}, Object.assign(button, { value: number }));
}

function listDocuments(pattern) {
  if (!pattern) return fillList("documents", everyDocument(), (entry) => documentRow(entry, {}), documentCount);
  fillList("documents", everyDocument(true), (entry) => {
    const passages = findPassages(entry.text, pattern);
    if (!passages.length) return matches(pattern, entry.name) ? documentRow(entry, {}) : null;
    const about = [quietly(counted(passages.length, "passage")), excerpt(entry.text, passages[0])];
    return documentRow(entry, { found: spanId(passages[0]) }, ...about);
  });
}

// Those that have an entity of the corpus, the one with most mentions of it first.
function listDocumentsWith(id) {
  const entries = (async function* () {
    yield* (await documentsWith(id)).toSorted((a, b) => b.mentions - a.mentions);
  })();
  const row = (entry) => documentRow(entry, { entity: entry.entity + 1 }, quietly(counted(entry.mentions, "mention")));
  fillList("documents", entries, row);
}
