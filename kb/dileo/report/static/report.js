// The report's gap map: choosing two facets, and listing a cell's papers.
const list = document.getElementById("cell-papers");
const papers = JSON.parse(document.getElementById("papers").textContent);

function made(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function paperItem([citation, title, address]) {
  const item = made("li");
  item.append(address ? made("a", { href: address, textContent: citation }) : citation);
  item.append(made("span", { className: "muted", textContent: title ? ` ${title}` : "" }));
  return item;
}

function showCell(link) {
  const cell = link.closest("td");
  const row = cell.parentElement.cells[0].textContent;
  const column = cell.closest("table").rows[0].cells[cell.cellIndex].textContent;
  const numbers = link.dataset.papers.split(" ");
  const shown = numbers.length < Number(link.textContent) ? `the newest ${numbers.length} of ` : "";
  const items = made("ul", { className: "papers" });
  items.append(...numbers.map((number) => paperItem(papers[number])));
  const noun = link.textContent === "1" ? "paper" : "papers";
  const heading = `${row} and ${column}: ${shown}${link.textContent} ${noun}`;
  list.replaceChildren(made("h3", { textContent: heading }), items);
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "true");
  list.scrollIntoView({ block: "nearest" });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-papers]");
  if (!link) return;
  event.preventDefault();
  showCell(link);
});

document.getElementById("facets")?.addEventListener("change", ({ target }) => {
  document.querySelectorAll(".facet-pair").forEach((pair, place) => {
    pair.hidden = place !== target.selectedIndex;
  });
  list.replaceChildren();
});

addEventListener("beforeprint", () => {
  document.querySelectorAll("details").forEach((details) => (details.open = true));
});
