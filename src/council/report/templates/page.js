// Sortable tables. Cells that start with a number sort by it, and come before those that do not.
const collator = new Intl.Collator("en", { numeric: true });

function number(cell) {
  return parseFloat(cell.textContent.replace(/^[\s<≤≥±]+|,/g, "").replaceAll("−", "-"));
}

function compare(a, b, direction) {
  const [x, y] = [a, b].map(number);
  if (isNaN(x) && isNaN(y)) return direction * collator.compare(a.textContent, b.textContent);
  return isNaN(x) - isNaN(y) || direction * (x - y);
}

for (const heading of document.querySelectorAll("table.sortable thead th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => {
    const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const column = heading.cellIndex;
    body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column], direction)));
  });
}

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((part) => (part.open = true));
  addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)), { once: true });
});
