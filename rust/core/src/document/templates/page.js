"use strict";
// Filters the appendix of units. Each of its tables follows a heading with the package and the type.
const byId = (id) => document.getElementById(id);

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const status = byId("status").value;
  let [shown, all] = [0, 0];
  for (const table of document.querySelectorAll("#units table")) {
    const [heading, before] = [table.previousElementSibling, shown];
    for (const row of table.tBodies[0].rows) {
      const text = `${heading.textContent} ${row.textContent}`.toLowerCase();
      const matches = (!status || row.cells[1].textContent === status) &&
        words.every((word) => text.includes(word));
      row.classList.toggle("filtered", !matches);
      [shown, all] = [shown + matches, all + 1];
    }
    for (const part of [heading, table]) part.classList.toggle("filtered", shown === before);
  }
  byId("showing").textContent = `${shown} of ${all} units`;
}

byId("controls")?.addEventListener("input", filter);
byId("controls")?.addEventListener("submit", (event) => event.preventDefault());
