// The open document's text. A mention or a quotation is [first word, end, confidence, …].

let textMarks = new Map();
let paragraphs = [];
let litBoxes = [];

const isDoubtful = ([, , confidence]) => confidence !== null && confidence < data.doubtful;
const boxesAt = (span) => textMarks.get(spanId(span))?.boxes ?? [];

// `found` is a span that a search led to.
function showText(found) {
  textMarks = marksOf([data.quotations, found ? [found] : []], data.chains);
  drawText(textMarks, false, Infinity);
  for (const { span, entities, boxes } of textMarks.values()) {
    for (const _ of entities) boxes.at(-1).lastChild.remove(); // the labels that number them
    const isMention = entities.some((entity) => entity[0] === "R");
    for (const box of boxes) {
      box.className = isMention ? "referring" : entities.includes("K1") ? "speech" : "";
      if (found && spanId(span) === spanId(found)) box.classList.add("found");
    }
  }
  setBlocks([...byId("text").children]);
}

function setBlocks(lines) {
  const whole = document.createDocumentFragment();
  const containers = new Map();
  paragraphs = [];
  for (const { heading, code, isQuoted, within = [] } of data.blocks) {
    let block = code === undefined ? lines[paragraphs.length] : element("pre", {}, code);
    // The page's own title is the only h1.
    if (heading) block = element(`h${Math.min(heading + 1, 6)}`, { dir: block.dir }, ...block.childNodes);
    if (isQuoted) block.classList.add("quoted");
    if (code === undefined) paragraphs.push(block);
    let parent = whole;
    for (const container of within) {
      if (!containers.has(container.id)) containers.set(container.id, addContainer(parent, container, block.dir));
      parent = containers.get(container.id);
    }
    parent.append(block);
  }
  byId("text").replaceChildren(whole);
}

function addContainer(parent, { kind, number }, dir) {
  if (kind === "row") return parent.appendChild(element("div", { className: "row", dir }));
  if (parent.lastChild?.localName !== kind) parent.append(element(kind, kind === "ol" ? { start: number, dir } : { dir }));
  return parent.lastChild.appendChild(element("li"));
}

function lightSpans(mentions, quotations, current) {
  for (const box of litBoxes) box.classList.remove("lit", "said", "doubtful", "current");
  litBoxes = [];
  for (const [spans, className] of [[quotations, "said"], [mentions, "lit"], [current ? [current] : [], "current"]]) {
    for (const span of spans) {
      for (const box of boxesAt(span)) {
        box.classList.add(className);
        box.classList.toggle("doubtful", isDoubtful(span));
        litBoxes.push(box);
      }
    }
  }
}

// A paragraph has its true height only once it is near the screen, so the first try may miss.
function scrollToSpan(span) {
  const scroll = () => boxesAt(span)[0]?.scrollIntoView({ block: "center" });
  scroll();
  requestAnimationFrame(() => requestAnimationFrame(scroll));
}

function firstWordOnScreen() {
  const below = [...byId("text").children].find((block) => block.getBoundingClientRect().bottom > 0);
  return data.sentences[paragraphs.findIndex((paragraph) => below?.contains(paragraph))] ?? 0;
}
