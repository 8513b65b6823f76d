// The long lists beside a document. Each is one stop for Tab, and the arrow keys move within it.
"use strict";

const MOST_LISTED = 400; // on either side of the selection, which keeps a novel quick

function moveWithin(event) {
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  const at = buttons.indexOf(event.target);
  const next = buttons[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: buttons.length - 1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  for (const button of buttons) button.tabIndex = button === next ? 0 : -1;
  next.focus();
}

// `itemOf` gives what pressing an item does, and then its content.
function list(id, items, current, itemOf) {
  const node = byId(id);
  const focused = node.contains(document.activeElement) ? Number(document.activeElement.value) : -1;
  const stop = Math.max(current < 0 ? Math.min(focused, items.length - 1) : current, 0);
  const first = Math.max(stop - MOST_LISTED, 0);
  const shown = items.slice(first, first + 2 * MOST_LISTED).map((item, n) => {
    const value = first + n;
    const [onclick, ...children] = itemOf(item, value);
    const properties = { onclick, value, ariaCurrent: value === current, tabIndex: value === stop ? 0 : -1 };
    return element("li", {}, element("button", properties, ...children));
  });
  const rest = items.length - first - shown.length;
  node.replaceChildren(...shown, ...(rest ? [element("li", { className: "quiet" }, `and ${rest} after these`)] : []));
  node.onkeydown = moveWithin;
  const item = shown[stop - first];
  if (!item || (current < 0 && focused < 0)) return;
  const offset = item.offsetTop - node.scrollTop;
  if (offset < 0 || offset + item.offsetHeight > node.clientHeight) node.scrollTop = item.offsetTop - node.clientHeight / 2;
  if (focused >= 0) item.firstChild.focus({ preventScroll: true });
}
