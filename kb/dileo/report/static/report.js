// Lists the papers behind a number.
function made(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function paperItem([citation, title, address]) {
  const item = made("li");
  item.append(address ? made("a", { href: address, textContent: citation }) : citation);
  item.append(made("span", { className: "muted", textContent: title ? ` ${title}` : "" }));
  return item;
}

document.addEventListener("click", (event) => {
  const dialog = document.getElementById("paper-list");
  if (event.target === dialog) dialog.close();
  const link = event.target.closest("[data-list]");
  if (!link) return;
  event.preventDefault();
  const { papers, lists } = JSON.parse(document.getElementById("paper-lists").textContent);
  const [heading, total, numbers] = lists[link.dataset.list];
  const shown = numbers.length < total ? `${numbers.length} of ` : "";
  const noun = total === 1 ? "paper" : "papers";
  dialog.querySelector("h2").textContent = `${heading} (${shown}${total} ${noun})`;
  dialog.querySelector("ul").replaceChildren(...numbers.map((number) => paperItem(papers[number])));
  dialog.showModal();
});

addEventListener("beforeprint", () => {
  document.querySelectorAll("details:not(.on-screen)").forEach((details) => (details.open = true));
});
