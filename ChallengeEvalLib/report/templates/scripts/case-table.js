// Filters the table of cases. Only its first rows are laid out until more are asked for.
const caseTable = document.getElementById("case-table");
const filters = document.getElementById("case-filters");
const moreButton = document.getElementById("more-cases");
const firstRowCount = Number(caseTable.dataset.firstRows);
let rowLimit = firstRowCount;

function matchingRows() {
  return [...caseTable.tBodies[0].rows].filter((row) => !row.hidden);
}

function fold(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

function searchedText(row) {
  const words = [...row.querySelectorAll("td:not(.n)")].map((cell) => cell.textContent);
  return fold([...words, row.dataset.details].join(" "));
}

function applyFilters() {
  const { words, team, kind } = filters.elements;
  const wanted = fold(words.value).split(/\s+/).filter(Boolean);
  for (const row of caseTable.tBodies[0].rows) {
    const isOfTeam = !team?.value || row.dataset.team === team.value;
    const isOfKind = !kind.value || row.classList.contains(kind.value);
    const text = wanted.length ? searchedText(row) : "";
    row.hidden = !(isOfTeam && isOfKind && wanted.every((word) => text.includes(word)));
  }
  showFirstRows();
}

function showFirstRows() {
  const rows = matchingRows();
  rows.forEach((row, position) => row.classList.toggle("further", position >= rowLimit));
  const [matching, all] = [rows.length, caseTable.tBodies[0].rows.length].map((count) => count.toLocaleString("en"));
  document.getElementById("case-count").textContent = matching === all ? `${all} rows` : `${matching} of ${all} rows`;
  moreButton.hidden = rows.length <= rowLimit;
}

moreButton.addEventListener("click", () => {
  const firstNewRow = matchingRows()[rowLimit];
  rowLimit *= 4;
  showFirstRows();
  firstNewRow.querySelector("a").focus({ preventScroll: true });
});
filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
caseTable.addEventListener("sorted", showFirstRows);
// A link such as "the other outliers" sets the filters that its data names.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href='#cases'][data-kind]");
  if (!link) return;
  filters.reset();
  for (const [name, value] of Object.entries(link.dataset)) filters.elements[name].value = value;
  applyFilters();
});
// After a reload, a browser may have put the old choices back.
addEventListener("pageshow", applyFilters);
