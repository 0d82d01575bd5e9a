"use strict";

// Sorts by the clicked heading, and the other way on a second click. Empty cells always come last.
function sortBy(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";

  const body = heading.closest("table").tBodies[0];
  const rows = [...body.rows].sort((one, other) => {
    const [a, b] = [one, other].map((row) => row.cells[heading.cellIndex]);
    if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent;
    if (a.dataset.value) return direction * (a.dataset.value - b.dataset.value);
    return direction * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  });
  body.append(...rows);
}

for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));
for (const cell of document.querySelectorAll(".bar")) cell.style.setProperty("--share", `${100 * cell.dataset.value}%`);
