// A closed section opens for a link into it, and for printing.
function revealTarget() {
  const target = document.getElementById(location.hash.slice(1));
  const section = target?.closest("details");
  if (!section) return;
  section.open = true;
  target.scrollIntoView();
}

addEventListener("hashchange", revealTarget);
revealTarget();

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const section of closed) section.open = true;
  addEventListener("afterprint", () => closed.forEach((section) => (section.open = false)), { once: true });
});
