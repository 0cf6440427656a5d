"use strict";
// Only one page of rows is ever in the document, which keeps a large report quick.
const PAGE = 100;
const byId = (id) => document.getElementById(id);
const units = JSON.parse(byId("data").textContent).map(
  ([pkg, type, unit, status, reason, message, elapsed, log, started, reused, host]) => ({
    pkg, type, unit, status, reason, message, elapsed, log, started, reused, host,
    text: [pkg, type, unit, reason, message, host, reused ? "reused" : ""].join(" ").toLowerCase(),
  }));
let matching = units;
let first = 0;

// append() takes a string as text, never as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function tableRow(unit) {
  const cell = (className, ...children) => element("td", { className }, ...children);
  const note = unit.reused ? `\n(reused${unit.started ? `; ran ${unit.started}` : ""})` : "";
  return element("tr", {},
    cell("", unit.pkg),
    cell("", unit.type),
    cell("", unit.log ? element("a", { href: unit.log }, unit.unit) : unit.unit),
    cell("", element("i", { className: `swatch ${unit.status}` }), unit.status),
    cell("", unit.reason),
    cell("message", unit.message + note),
    cell("message", unit.host ?? ""),
    cell("number", unit.elapsed.toFixed(2)));
}

function show(start) {
  first = start;
  const page = matching.slice(first, first + PAGE);
  byId("rows").replaceChildren(...page.map(tableRow));
  byId("showing").textContent = page.length === 0 ? "No unit matches."
    : `Showing ${first + 1} to ${first + page.length} of ${matching.length}` +
      (matching.length < units.length ? ` that match, among ${units.length}.` : ".");
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE >= matching.length;
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const [status, pkg] = [byId("status").value, byId("package").value];
  matching = units.filter((unit) => (!status || unit.status === status) &&
    (!pkg || unit.pkg === pkg) && words.every((word) => unit.text.includes(word)));
  show(0);
}

for (const event of ["input", "change"]) byId("controls").addEventListener(event, filter);
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("previous").addEventListener("click", () => show(first - PAGE));
byId("next").addEventListener("click", () => show(first + PAGE));
window.addEventListener("beforeprint", () => {
  for (const log of document.querySelectorAll("details")) log.open = true;
});
filter();
