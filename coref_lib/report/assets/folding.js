// Bringing two mentions onto one screen, by folding away the text between them.
"use strict";

const RUN_LENGTH = 8;
const ROOM_FOR_ARROWS = 48;

let folded = [];

function unfold() {
  for (const node of folded.splice(0)) node.hidden = false;
  byId("fold")?.remove();
}

function fold(runs, from, to, onUnfold) {
  const isWhole = ({ sentence }) => sentence > runs[from - 1].sentence && sentence < runs[to].sentence;
  folded = runs.slice(from, to).map((run) => (isWhole(run) ? run.node.parentNode : run.node));
  for (const node of folded) node.hidden = true;
  const onclick = () => (unfold(), onUnfold());
  const words = counted(runs[to].first - runs[from].first, "word");
  runs[from - 1].node.after(element("button", { id: "fold", onclick }, `⋯ show the ${words} between ⋯`));
}

// On a narrow screen the inspector lies over the text.
function roomForText() {
  const inspector = byId("inspector");
  const covers = inspector && getComputedStyle(inspector).position === "fixed";
  return covers ? inspector.getBoundingClientRect().top : innerHeight;
}

// It folds as little as will do: first it keeps a sentence beside each, at last only their words.
function showBoth(runs, earlier, later, onUnfold) {
  const runAt = (word) => Math.max(runs.findLastIndex((run) => run.first <= word), 0);
  const runFrom = (sentence) => runs.findLastIndex((run) => run.sentence < sentence) + 1;
  const [first, afterIt, second, last] = [earlier[0], earlier[1] - 1, later[0], later[1] - 1].map(runAt);
  const top = () => runs[first].node.getBoundingClientRect().top - ROOM_FOR_ARROWS;
  const bottom = () => runs[Math.max(second, last)].node.getBoundingClientRect().bottom + 8;
  const folds = [
    ...[1, 0].map((kept) => [runFrom(runs[afterIt].sentence + kept + 1), runFrom(runs[second].sentence - kept)]),
    ...[afterIt, first].map((run) => [run + 1, second]),
  ];
  unfold();
  for (const [from, to] of folds.filter(([from, to]) => from < to)) {
    if (bottom() - top() <= roomForText()) break;
    unfold();
    fold(runs, from, to, onUnfold);
  }
  scrollBy(0, Math.min((top() + bottom() - roomForText()) / 2, top() + ROOM_FOR_ARROWS / 2));
}
