// A document's text with its mentions marked, and arrows between them.
"use strict";

const spanId = ([first, end]) => `${first}-${end}`;
const spanText = ([first, end]) => data.words.slice(first, end).join(" ") || "∅";
const hue = (entity) => (entity * 137.5) % 360;

const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}\p{Script=Nko}\p{Script=Adlam}]/gu;

// By most of its letters. A browser would go by the first, which may be that of a foreign name.
function directionOf(text) {
  const count = text.match(RIGHT_TO_LEFT)?.length;
  return count && 2 * count > text.match(/\p{L}/gu)?.length ? "rtl" : "ltr";
}

// One mark for each span, with the entities that it has on either side.
function marksOf(key, response) {
  const marks = new Map();
  for (const [side, chains] of [["K", key], ["R", response]]) {
    (chains ?? []).forEach((chain, entity) => {
      for (const span of chain.filter(([first, end]) => first < end)) {
        if (!marks.has(spanId(span))) marks.set(spanId(span), { span, entities: [], boxes: [] });
        marks.get(spanId(span)).entities.push(side + (entity + 1));
      }
    });
  }
  return marks;
}

function mentionBox(entities, compared) {
  const sides = new Set(entities.map((entity) => entity[0]));
  const only = compared && sides.size === 1 ? (sides.has("K") ? "key-only" : "response-only") : "";
  const made = element("span", { className: `mention ${only}` });
  made.style.setProperty("--first-hue", hue(Number(entities[0].slice(1))));
  made.style.setProperty("--last-hue", hue(Number(entities.at(-1).slice(1))));
  return made;
}

// A mark without an entity looks like plain text until it is lit.
function box(mark, compared) {
  const made = mark.entities.length ? mentionBox(mark.entities, compared) : element("span");
  made.dataset.span = spanId(mark.span);
  mark.boxes.at(-1)?.classList.add("interrupted");
  made.classList.toggle("resumed", mark.boxes.length > 0);
  mark.boxes.push(made);
  return made;
}

const label = (entity) => element("sub", { className: entity[0] }, entity);

// A sentence is cut into runs of words, which can be folded away; these are returned.
// A mention that crosses another, or the end of a run, is drawn in several boxes.
function drawText(marks, compared, runLength) {
  const opening = new Map();
  for (const mark of [...marks.values()].sort((a, b) => b.span[1] - a.span[1])) {
    opening.set(mark.span[0], [...(opening.get(mark.span[0]) ?? []), mark]);
  }
  const text = document.createDocumentFragment();
  const runs = [];
  let waiting = [];
  data.sentences.forEach((first, number) => {
    const line = text.appendChild(element("p"));
    line.dir = directionOf(data.words.slice(first, data.sentences[number + 1]).join(""));
    const speaker = data.speakers[number];
    if (speaker && speaker !== data.speakers[number - 1]) {
      line.append(element("span", { className: "speaker" }, speaker));
    }
    const open = [];
    const inner = () => open.at(-1)?.boxes.at(-1) ?? runs.at(-1).node;
    for (let word = first; word < (data.sentences[number + 1] ?? data.words.length); word++) {
      if (word === first || word - runs.at(-1).first >= runLength * (open.length ? 3 : 1)) {
        runs.push({ first: word, sentence: number, node: line.appendChild(element("span")) });
        waiting.unshift(...open.splice(0));
      }
      for (const mark of [...waiting.splice(0), ...(opening.get(word) ?? [])]) {
        inner().append(box(mark, compared));
        open.push(mark);
      }
      inner().append(data.words[word]);
      while (open.some((mark) => mark.span[1] === word + 1)) {
        const mark = open.pop();
        if (mark.span[1] > word + 1) waiting.unshift(mark);
        else mark.boxes.at(-1).append(...mark.entities.map(label));
      }
      if (data.gaps?.[word] !== "0") inner().append(" ");
    }
    line.normalize();
    waiting = [...open, ...waiting];
  });
  byId("text").replaceChildren(text);
  return runs;
}

function drawArrows(marks, arrows) {
  const svg = byId("arrows");
  const origin = svg.getBoundingClientRect();
  const anchor = (span) => {
    const rect = marks.get(spanId(span))?.boxes[0].getClientRects()[0];
    return rect && [rect.left - origin.left + Math.min(rect.width / 2, 24), rect.top - origin.top];
  };
  const paths = document.createDocumentFragment();
  const add = (d, className) => {
    const path = paths.appendChild(document.createElementNS(svg.namespaceURI, "path"));
    path.setAttribute("d", d);
    path.setAttribute("class", className);
  };
  for (const [anaphor, antecedent, className] of arrows) {
    const [from, to] = [anchor(anaphor), anchor(antecedent)];
    if (!from || !to) continue;
    const top = Math.min(from[1], to[1]) - 26;
    add(`M${from} C${from[0]},${top} ${to[0]},${top} ${to[0]},${to[1] - 6}`, className);
    add(`M${to} l-4,-8 h8 z`, `${className} head`);
  }
  svg.replaceChildren(paths);
}
