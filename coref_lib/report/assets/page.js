// What the pages share. All state lives in the address after #, so any view can be linked to.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (values) =>
  "#" + new URLSearchParams(Object.entries(values).filter(([, v]) => v !== "" && v != null));

// Strings among the children become text nodes, never markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The browser's own event comes later, and a quick key would act on the old view meanwhile.
function change(values) {
  location.replace(address({ ...state(), ...values }));
  dispatchEvent(new Event("hashchange"));
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function complain(message) {
  byId("complaints").append(element("p", { className: "note failed" }, message));
}

// What the address asks for and a menu lacks is said, and what depends on it is not shown.
// `resetBy` gives what else changes with a menu. It gets a value only where the reader picked one.
function start(render, resetBy = () => ({})) {
  const selects = [...document.querySelectorAll("select")];
  let drawn;
  const update = () => {
    if (location.hash === drawn) return;
    drawn = location.hash;
    const now = state();
    byId("complaints").replaceChildren();
    for (const select of selects) {
      const at = [...select.options].findIndex((option) => option.value === now[select.name]);
      select.selectedIndex = Math.max(at, 0);
      if (at < 0 && now[select.name]) {
        complain(`There is no ${select.name} “${now[select.name]}” here. Shown instead: ${select.options[0].text}.`);
        Object.assign(now, resetBy(select.name));
      }
      now[select.name] = select.value;
    }
    render(now);
  };
  for (const select of selects) {
    select.onchange = () => change({ ...resetBy(select.name, select.value), [select.name]: select.value });
  }
  addEventListener("hashchange", update);
  update();
}
