// How old the latest run is. Only the browser knows, since a job that never started wrote nothing.
"use strict";

const HOURS_BETWEEN_NIGHTS = 36;

function showAge() {
  const hours = (Date.now() - Date.parse(document.getElementById("started").dateTime)) / 3_600_000;
  const [count, unit] = hours >= 48 ? [hours / 24, "day"] : hours >= 1 ? [hours, "hour"] : [hours * 60, "minute"];
  const age = new Intl.RelativeTimeFormat("en").format(-Math.floor(Math.max(count, 0)), unit);
  document.getElementById("age").textContent = `, ${age}`;
  document.getElementById("stale").hidden = hours < HOURS_BETWEEN_NIGHTS;
}

showAge();
setInterval(showAge, 60_000);
