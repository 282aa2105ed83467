// Opens a case over the page. Each waits in a template, so that thousands cost nothing until then.
const dialog = document.getElementById("case-dialog");
const stepButtons = { ArrowLeft: dialog.querySelector("[name=previous]"), ArrowRight: dialog.querySelector("[name=next]") };

function openCase(address) {
  const template = document.getElementById(address.slice(1));
  if (!(template instanceof HTMLTemplateElement)) return false;
  const card = template.content.cloneNode(true);
  makeSortable(card);
  document.getElementById("open-case").replaceChildren(card);

  // Previous and next follow the table as it is sorted and filtered.
  const addresses = matchingRows().map((row) => row.querySelector("a").hash);
  const position = addresses.indexOf(address);
  const isListed = position >= 0;
  stepButtons.ArrowLeft.value = addresses[position - 1] ?? "";
  stepButtons.ArrowRight.value = (isListed && addresses[position + 1]) || "";
  for (const button of Object.values(stepButtons)) button.disabled = !button.value;
  dialog.querySelector(".controls span").textContent = isListed ? `${position + 1} of ${addresses.length}` : "";

  history.replaceState(null, "", address);
  if (!dialog.open) dialog.showModal();
  if (!dialog.contains(document.activeElement) || document.activeElement.disabled) dialog.querySelector("[name=close]").focus();
  return true;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#pair-']");
  const wantsAnotherTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (link && !wantsAnotherTab && openCase(link.hash)) event.preventDefault();
});
for (const button of Object.values(stepButtons)) button.addEventListener("click", () => openCase(button.value));
dialog.addEventListener("keydown", (event) => {
  const isScrollingATable = event.target.matches(".scroll");
  if (!isScrollingATable && !event.altKey) stepButtons[event.key]?.click();
});
dialog.querySelector("[name=close]").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => history.replaceState(null, "", "#"));
addEventListener("hashchange", () => openCase(location.hash));
addEventListener("pageshow", () => openCase(location.hash));
