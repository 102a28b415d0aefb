// The annotation form: links and checks follow the ticked classes; suggestions tick them.
import { fetched, swap } from "./workbench.js";

const CHECK_AFTER_MS = 300;
const form = document.getElementById("coding");
const filter = document.getElementById("filter");
const mayWrite = !form.querySelector("[name=next]").disabled;
const boxes = (name) => [...form.querySelectorAll(`[name=${name}]`)];
let unsaved = "unsaved" in form.dataset;
let edits = 0;

function send(address, body = new FormData(form)) {
  return fetched(address, { method: "POST", body: new URLSearchParams(body) });
}

function showFailure(error) {
  const note = document.createElement("p");
  Object.assign(note, { className: "notice error small", textContent: error.message });
  document.getElementById("check").replaceChildren(note);
}

/** An answer counts only while no later edit has been made. */
async function follow() {
  const edit = ++edits;
  markTaken();
  if (!mayWrite) return;
  const links = await send("/annotate/links");
  if (edit !== edits) return;
  swap(links.getElementById("links"));
  await new Promise((wake) => setTimeout(wake, CHECK_AFTER_MS));
  if (edit !== edits) return;
  const check = await send("/annotate/check");
  if (edit !== edits) return;
  document.getElementById("check").replaceChildren(...check.getElementById("check").children);
}

function edited() {
  unsaved = true;
  follow().catch(showFailure);
}

form.addEventListener("change", ({ target }) => target.name && edited());
form.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

// Finding a class

const nameOf = (box) => box.nextElementSibling.textContent.toLowerCase();

function matches() {
  const words = filter.value.toLowerCase().trim();
  const rank = (box) => (nameOf(box) === words ? 0 : nameOf(box).startsWith(words) ? 1 : 2);
  return boxes("class").filter((box) => nameOf(box).includes(words)).sort((a, b) => rank(a) - rank(b));
}

function narrow() {
  const shown = new Set(matches());
  boxes("class").forEach((box) => (box.parentElement.hidden = !shown.has(box)));
  for (const group of form.querySelectorAll(".classes :is(fieldset, details)")) {
    group.hidden = !group.querySelector(".chip:not([hidden])");
    if (filter.value && group.matches("details") && !group.hidden) group.open = true;
  }
}

filter.addEventListener("input", narrow);
filter.addEventListener("keydown", ({ key }) => {
  if (key !== "Enter" || !filter.value) return;
  matches()[0]?.click();
  filter.value = "";
  narrow();
});

// Suggestions

function markTaken() {
  const ticked = new Set([...boxes("class"), ...boxes("link")].filter((box) => box.checked).map((box) => box.value));
  for (const { dataset, classList } of document.querySelectorAll("[data-annotation]")) {
    const classes = JSON.parse(dataset.classes);
    classList.toggle("taken", ticked.has(classes[1] ? dataset.annotation : classes[0]));
  }
}

function showSuggestions(page) {
  [...page.body.children].forEach(swap);
  markTaken();
}

function accept({ classes, annotation }) {
  const names = JSON.parse(classes);
  boxes("class").forEach((box) => (box.checked ||= names.includes(box.value)));
  if (names[1]) {
    const link = { type: "checkbox", name: "link", value: annotation, checked: true, hidden: true };
    document.getElementById("links").append(Object.assign(document.createElement("input"), link));
  }
  edited();
}

document.addEventListener("click", ({ target }) => {
  const suggestion = target.closest("[data-annotation]")?.dataset;
  if (target.closest("[data-accept]")) accept(suggestion);
  if (target.closest("[data-reject]")) {
    const body = { paper: form.elements.paper.value, suggestion: suggestion.annotation };
    send("/annotate/reject", body).then(showSuggestions, showFailure);
  }
});

// Pointing at a class shows its definition, and pointing at a suggestion its evidence.

function showEvidence({ evidence, start }) {
  const text = document.getElementById("text");
  for (const mark of text.querySelectorAll("mark")) {
    const place = mark.dataset;
    const current = mark.parentElement.dataset.source === evidence && +place.start <= +start && +start < +place.end;
    if (mark.classList.toggle("current", current)) text.scrollTop = mark.offsetTop - text.clientHeight / 2;
  }
}

function point({ target }) {
  const chip = target.closest?.(".classes .chip");
  if (chip) {
    const [name, definition] = [chip.querySelector("span"), chip.querySelector("small")];
    document.getElementById("definition").textContent = `${name.textContent}: ${definition?.textContent ?? "no definition."}`;
  }
  const suggestion = target.closest?.("[data-annotation]");
  if (suggestion) showEvidence(suggestion.dataset);
}

document.addEventListener("mouseover", point);
document.addEventListener("focusin", point);

const suggestions = document.getElementById("suggestions");
fetched(suggestions.dataset.address).then(showSuggestions, (error) => {
  suggestions.firstElementChild.textContent = `No suggestions: ${error.message}`;
});
