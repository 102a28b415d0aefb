// Over plain HTTP there is no clipboard to write to, so the link is selected as well.
document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const link = target.previousElementSibling;
  getSelection().selectAllChildren(link);
  const copied = await navigator.clipboard?.writeText(link.textContent).then(() => true, () => false);
  target.textContent = copied ? "Copied" : "Selected";
});
