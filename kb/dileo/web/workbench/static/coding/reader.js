// The paper beside the scheme: its files and its text, with passages to select, mark and jump to.
import { Parts, rangeOf, textOf, widened } from "./passages.js";
import { element } from "./text.js";

const ZOOMS = [0.6, 0.8, 1, 1.25, 1.5, 2, 3];
const pane = document.getElementById("paper");
const status = document.getElementById("reader-status");
const finder = document.getElementById("finder");
const marks = { quote: [], evidence: [] };
let current;

/** One of the paper's PDFs or texts. */
class View {
  constructor(tab) {
    this.tab = tab;
    this.element = document.getElementById(tab.dataset.view);
    this.isPdf = "address" in this.element.dataset;
    this.found = new Map();
    tab.onclick = () => show(this);
  }

  /** Its pages; a text is one. Nothing, if the file cannot be shown. */
  open() {
    const text = this.element;
    if (!this.isPdf) return { texts: () => [[...text.children].map((block) => block.textContent).join(" ")], shown: () => text, part: () => text };
    return (this.opened ??= import("./pdf.js")
      .then(({ openPdf }) => openPdf(text, text.dataset.address, mark))
      .catch((error) => text.replaceChildren(element("p", { class: "notice warning small" }, `The file cannot be shown, so choose its text above. ${error.message}`))));
  }

  async places(text) {
    const pages = await this.open();
    this.parts = await (this.indexed ??= Promise.resolve(pages?.texts() ?? []).then((texts) => new Parts(texts)));
    return this.found.get(text) ?? this.found.set(text, this.parts.places(text)).get(text);
  }

  /** The first place that has a quote, or the first on its page. */
  async place({ text, page }) {
    const places = await this.places(text);
    return places.find((place) => this.parts.partAt(place) + 1 === Number(page)) ?? places[0];
  }

  /** A range for each drawn page that the place lies on. */
  async ranges(place) {
    const [pages, { starts }] = [await this.open(), this.parts];
    const ranges = [];
    for (let at = this.parts.partAt(place); starts[at] < place.end; at++) {
      if (pages.shown(at)) ranges.push(rangeOf(pages.shown(at), Math.max(place.start - starts[at], 0), place.end - starts[at]));
    }
    return ranges;
  }

  async reveal(place) {
    const pages = await this.open();
    if (this.isPdf) pages.fit();
    for (let at = this.parts.partAt(place); this.parts.starts[at] < place.end; at++) await pages.part(at);
    const ranges = await this.ranges(place);
    const [inner, outer] = [ranges[0].getBoundingClientRect(), this.element.getBoundingClientRect()];
    highlight("current", ranges);
    if (inner.top < outer.top || inner.bottom > outer.bottom) this.element.scrollTop += inner.top - outer.top - outer.height / 3;
    if (inner.left < outer.left || inner.right > outer.right) this.element.scrollLeft += inner.left - outer.left - 20;
  }
}

function highlight(name, ranges) {
  const priority = ["evidence", "quote", "current", "held"].indexOf(name);
  CSS.highlights?.set(name, Object.assign(new Highlight(...ranges), { priority }));
}

const views = [...pane.querySelectorAll("[data-view]")].map((tab) => new View(tab));

function show(view) {
  current = view;
  for (const each of views) {
    each.element.hidden = each !== view;
    each.tab.setAttribute("aria-pressed", each === view);
  }
  pane.classList.toggle("showing-pdf", view.isPdf);
  status.textContent = "";
  view.open();
  mark();
}

/** Mark passages, of the kinds "quote" and "evidence". */
export async function mark(passages = {}) {
  Object.assign(marks, passages);
  const view = current;
  for (const [name, wanted] of Object.entries(marks)) {
    const places = (await Promise.all(wanted.map((quote) => view.place(quote)))).filter(Boolean);
    const ranges = await Promise.all(places.map((place) => view.ranges(place)));
    if (view === current && wanted === marks[name]) highlight(name, ranges.flat());
  }
}

/** Go to a quote, in whichever file has it. */
export async function jump(quote) {
  const pdfs = views.filter(({ isPdf }) => isPdf && quote.page);
  for (const view of new Set([...pdfs.filter((pdf) => pdf === current), ...pdfs, current, ...views])) {
    const place = await view.place(quote);
    if (!place) continue;
    if (view !== current) show(view);
    view.element.scrollIntoView({ block: "nearest" });
    status.textContent = "";
    return view.reveal(place);
  }
  status.textContent = "This passage is not in the paper’s text.";
  const page = current.element.querySelector(`[data-page="${Number(quote.page)}"]`);
  if (page) current.element.scrollTop = page.offsetTop;
}

/** `held` hears of the passage that is selected, which outlasts a move to the scheme. Gives a way to drop it. */
export function holdSelection(held) {
  const known = document.getElementById("text").textContent;
  function hold(range) {
    const text = range && textOf(range, known);
    const page = range?.startContainer.parentElement.closest("[data-page]")?.dataset.page ?? "";
    highlight("held", text ? [range] : []);
    const { supplement } = current.tab.dataset; // a bare page number would point into the full text
    held(text ? { text, page, note: supplement ? `From ${supplement}` : "" } : null);
  }
  document.addEventListener("selectionchange", () => {
    const selection = getSelection();
    const range = selection.rangeCount && selection.getRangeAt(0);
    if (range && current.element.contains(range.commonAncestorContainer)) hold(range.collapsed ? null : widened(range));
  });
  return () => {
    if (pane.contains(getSelection().anchorNode)) getSelection().removeAllRanges();
    hold(null);
  };
}

let turn = 0;
finder.addEventListener("input", () => (turn = 0));
finder.addEventListener("keydown", async ({ key }) => {
  if (key !== "Enter") return;
  const places = await current.places(finder.value);
  const at = turn++ % places.length;
  status.textContent = places.length ? `${at + 1} of ${places.length}` : "Not found.";
  if (places.length) current.reveal(places[at]);
});

for (const button of pane.querySelectorAll("[data-zoom]")) {
  button.onclick = async () => {
    const pages = await current.open();
    pages?.fit(ZOOMS[ZOOMS.indexOf(pages.zoom) + Number(button.dataset.zoom)] ?? pages.zoom);
  };
}

show(views[0]);
