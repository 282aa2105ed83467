// A column's heading is a button that sorts by it. Cells without a number always come last.
const collator = new Intl.Collator(undefined, { numeric: true });

function sortKey(cell) {
  if (!cell.classList.contains("n")) return cell.textContent.trim() || null;
  const number = parseFloat(cell.dataset.value ?? cell.firstChild?.textContent);
  return Number.isNaN(number) ? null : number;
}

function sortBy(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const table = heading.closest("table");
  const body = table.tBodies[0];
  const keyedRows = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
  keyedRows.sort(([a], [b]) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
  });
  body.replaceChildren();
  for (const [, row] of keyedRows) body.append(row);
  table.dispatchEvent(new Event("sorted"));
}

function makeSortable(root) {
  for (const heading of root.querySelectorAll("table:has(tbody tr + tr) thead th:not(:empty)")) {
    const button = document.createElement("button");
    button.title = "Sort by this column";
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(heading));
    heading.append(button);
  }
}

makeSortable(document);
