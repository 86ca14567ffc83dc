// Sortable tables. Cells that start with a number sort by it, and come before those that do not.
const collator = new Intl.Collator("en", { numeric: true });

function number(cell) {
  const text = cell.querySelector("[data-number]")?.dataset.number ?? cell.textContent;
  return parseFloat(text.replace(/^[\s<≤≥±]+|,/g, "").replaceAll("−", "-"));
}

function compare(a, b, direction) {
  const [x, y] = [a, b].map(number);
  if (isNaN(x) && isNaN(y)) return direction * collator.compare(a.textContent, b.textContent);
  return isNaN(x) - isNaN(y) || direction * (x - y);
}

function hideLaterRows(table) {
  const shown = Number(table.dataset.shown ?? Infinity);
  [...table.tBodies[0].rows].forEach((row, index) => row.classList.toggle("later", index >= shown));
}

function sortBy(heading) {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const table = heading.closest("table");
  const body = table.tBodies[0];
  const column = heading.cellIndex;
  body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column], direction)));
  hideLaterRows(table);
}

// A real button would be left out where print repeats the headings on a later page.
for (const heading of document.querySelectorAll("table.sortable thead th")) {
  const button = document.createElement("span");
  button.setAttribute("role", "button");
  button.tabIndex = 0;
  button.append(...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => sortBy(heading));
  button.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    sortBy(heading);
  });
}

for (const table of document.querySelectorAll("table[data-shown]")) {
  const button = document.createElement("button");
  button.className = "more";
  button.textContent = `Show all ${table.tBodies[0].rows.length.toLocaleString("en")} rows`;
  button.addEventListener("click", () => {
    delete table.dataset.shown;
    hideLaterRows(table);
    button.remove();
  });
  table.after(button);
  hideLaterRows(table);
}

// A link may lead into a folded part.
function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  for (let part = target; part; part = part.parentElement) {
    if (part.tagName === "DETAILS") part.open = true;
  }
  target.querySelector(":scope.seat > details.evidence")?.setAttribute("open", "");
  target.scrollIntoView();
}
addEventListener("hashchange", reveal);
reveal();

// A click stops or starts an animation. It starts stopped for a reader who asks for less motion.
for (const film of document.querySelectorAll(".motion svg")) {
  if (matchMedia("(prefers-reduced-motion)").matches) film.pauseAnimations();
  film.addEventListener("click", () => (film.animationsPaused() ? film.unpauseAnimations() : film.pauseAnimations()));
}

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((part) => (part.open = true));
  addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)), { once: true });
});
