// Bringing some mentions onto one screen, by folding away the text between them.
"use strict";

const RUN_LENGTH = 8;
const ROOM_FOR_ARROWS = 48;

const folds = new Map(); // for each button, what it hides

function openFold(button) {
  for (const node of folds.get(button)) node.hidden = false;
  folds.delete(button);
  button.remove();
}

const unfold = () => [...folds.keys()].forEach(openFold);

function fold(runs, from, to, onOpen) {
  const isWhole = ({ sentence }) => sentence > runs[from - 1].sentence && sentence < runs[to].sentence;
  const hidden = runs.slice(from, to).map((run) => (isWhole(run) ? run.node.parentNode : run.node));
  for (const node of hidden) node.hidden = true;
  const words = counted(runs[to].first - runs[from].first, "word");
  const button = element("button", { className: "fold" }, `⋯ show the ${words} between ⋯`);
  button.onclick = () => {
    openFold(button);
    Object.assign(runs[from].node, { tabIndex: -1 }).focus({ preventScroll: true });
    onOpen();
  };
  runs[from - 1].node.after(button);
  folds.set(button, hidden);
  return button;
}

// On a narrow screen the inspector lies over the text.
function roomForText() {
  const inspector = byId("inspector");
  return getComputedStyle(inspector).position === "fixed" ? inspector.getBoundingClientRect().top : innerHeight;
}

const runAt = (runs, word) => Math.max(runs.findLastIndex((run) => run.first <= word), 0);

// It folds as little as will do: first it keeps a sentence beside each, at last only their first words.
// Returns whether they all fit.
function showTogether(runs, spans, onOpen) {
  const runFrom = (sentence) => runs.findLastIndex((run) => run.sentence < sentence) + 1;
  const places = spans.map(([start, end]) => [runAt(runs, start), runAt(runs, Math.max(start, end - 1))]);
  places.sort(([a], [b]) => a - b);
  const top = () => runs[places[0][0]].node.getBoundingClientRect().top - ROOM_FOR_ARROWS;
  const bottom = () => runs[places.at(-1)[1]].node.getBoundingClientRect().bottom + 8;
  const waysToFold = ([first, last], [next]) => [
    ...[1, 0].map((kept) => [runFrom(runs[last].sentence + kept + 1), runFrom(runs[next].sentence - kept)]),
    ...[last, first].map((run) => [run + 1, next]),
  ];
  const gaps = places.slice(1).map((next, before) => ({ ways: waysToFold(places[before], next) }));
  unfold();
  for (const way of gaps[0]?.ways.keys() ?? []) {
    for (const gap of gaps) {
      const [from, to] = gap.ways[way];
      if (from >= to || bottom() - top() <= roomForText()) continue;
      if (gap.button) openFold(gap.button);
      gap.button = fold(runs, from, to, onOpen);
    }
  }
  scrollBy(0, Math.min((top() + bottom() - roomForText()) / 2, top() + ROOM_FOR_ARROWS / 2));
  return bottom() - top() <= roomForText() + ROOM_FOR_ARROWS / 2;
}

// The first word on the screen and its height there, so that the reader's place can be kept.
function placeIn(runs) {
  const run = runs.find(({ node }) => node.getBoundingClientRect().bottom > 0);
  return run && { word: run.first, top: run.node.getBoundingClientRect().top };
}

function returnTo(place, runs) {
  if (place) scrollBy(0, runs[runAt(runs, place.word)].node.getBoundingClientRect().top - place.top);
}
