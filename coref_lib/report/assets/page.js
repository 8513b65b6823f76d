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

function change(values) {
  location.replace(address({ ...state(), ...values }));
}

const passes = (error, filters, names) => names.every((n) => !filters[n] || error[n] === filters[n]);

function start(render, resetBy = () => ({})) {
  const selects = [...document.querySelectorAll("select")];
  const update = () => {
    const now = state();
    for (const select of selects) {
      select.selectedIndex = Math.max([...select.options].findIndex((o) => o.value === now[select.name]), 0);
      now[select.name] = select.value;
    }
    render(now);
  };
  for (const select of selects) {
    select.onchange = () => change({ ...resetBy(select.name), [select.name]: select.value });
  }
  addEventListener("hashchange", update);
  update();
}
