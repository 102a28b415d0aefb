// The annotation page: it joins the scheme, the codes, the paper and the suggestions.
import { fetched, swap } from "../workbench.js";
import { CodeList, inWords, noAnswerChoice } from "./codes.js";
import { Coding, isClass, isValue, statementOf } from "./coding.js";
import { holdSelection, jump, mark } from "./reader.js";
import { classes, described, facets, lineage, offerSearch } from "./scheme.js";
import { element } from "./text.js";
import { drawTree, walkByArrows } from "./tree.js";

const CHECK_AFTER_MS = 300;
const byId = (id) => document.getElementById(id);
const all = (selector) => document.querySelectorAll(selector);
const [form, filter, tree] = ["coding", "filter", "tree"].map(byId);
const group = form.elements.group.value;
const coding = new Coding(form.elements.stored.value, form.elements.edits);
const list = new CodeList(coding, group, { typed, changed, remove, quote, jump: jumpTo });
const chosen = () => coding.codes.filter((code) => isClass(code) && code.group === group);
const inGroup = (encoded) => ({ ...statementOf(JSON.parse(encoded)[0]), group });
const passagesOf = (code) => code.quotes.filter(({ text }) => text);
let passage = null;
let edits = 0;
let linked; // the classes between which links are on offer

function send(address, body = new FormData(form)) {
  return fetched(address, { method: "POST", body: new URLSearchParams(body) });
}

function showFailure(error) {
  byId("check").replaceChildren(element("p", { class: "notice error small" }, error.message));
}

/** An answer counts only while no later edit has been made. */
async function follow() {
  const edit = ++edits;
  const classes = JSON.stringify(chosen().map(({ subject }) => subject));
  if (form.querySelector("[name=next]").disabled) return;
  if (classes !== linked) {
    const links = await send("/annotate/links");
    if (edit !== edits) return;
    linked = classes;
    swap(links.getElementById("links"));
    showTicks();
  }
  await new Promise((wake) => setTimeout(wake, CHECK_AFTER_MS));
  if (edit !== edits) return;
  const check = await send("/annotate/check");
  if (edit === edits) byId("check").replaceChildren(...check.getElementById("check").children);
}

function showTicks() {
  const ticked = new Map(chosen().map((code) => [code.subject, code]));
  const below = [...ticked.keys()].flatMap((name) => [...lineage(name)].slice(1));
  const answered = coding.answered();
  for (const box of all("input[name=class]")) {
    const [code, button] = [ticked.get(box.value), box.closest(".chip").querySelector(".jump")];
    box.checked = !!code;
    button.hidden = !(code && passagesOf(code).length);
    if (!button.hidden) button.textContent = `“ ${passagesOf(code).length}`;
  }
  for (const badge of all("[data-count]")) {
    const count = below.filter((name) => name === badge.dataset.count).length;
    Object.assign(badge, { hidden: !count, textContent: `${count} ticked` });
  }
  for (const choice of all("[data-question]")) {
    choice.hidden = answered.has(choice.dataset.question);
    choice.value = coding.noAnswer(choice.dataset.question)?.value ?? "";
  }
  for (const box of all("input[name=link]")) box.checked = !!coding.get(inGroup(box.value));
  for (const row of all("[data-annotation]")) row.classList.toggle("taken", !!coding.get(inGroup(row.dataset.annotation)));
}

function draw(focus) {
  list.draw(byId("codes"), byId("fields"), focus);
  byId("fields").parentElement.hidden = !byId("fields").children.length;
  showTicks();
  mark({ quote: coding.codes.flatMap(passagesOf) });
}

function typed() {
  coding.write();
  showTicks();
  follow().catch(showFailure);
}

function changed(focus) {
  coding.write();
  draw(focus);
  follow().catch(showFailure);
}

function remove(code) {
  const typedIn = coding.restingOn(code).some((each) => isValue(each) || each.quotes.length);
  if (!typedIn || confirm(`Remove ${inWords(code)}, with its values, quotes and notes?`)) coding.remove(code);
  changed();
}

/** Give a code the passage that is selected, if there is one. */
function quote(code) {
  if (!passage) return false;
  if (!code.quotes.some(({ text }) => text === passage.text)) code.quotes.push({ ...passage, by: "" });
  dropPassage();
  changed();
  return true;
}

/** Choosing a code again goes to its next passage. */
function jumpTo(code, quote) {
  const passages = passagesOf(code);
  code.turn = (code.turn ?? -1) + 1;
  jump(quote ?? passages[code.turn % passages.length]);
}

function pick(statement, wanted) {
  if (!wanted && !passage) remove(coding.get(statement));
  else if (!quote(coding.add(statement))) changed();
}

const dropPassage = holdSelection((selected) => {
  passage = selected;
  byId("passage").hidden = !passage;
  byId("passage").querySelector("q").textContent = passage?.text ?? "";
});
byId("passage").querySelector("button").onclick = dropPassage;
addEventListener("keydown", ({ key, target }) => key === "Escape" && !target.matches("input[type=search], textarea") && dropPassage());

// The scheme. Its boxes belong to no form, since `edits` says it all.

function chip(term, found) {
  const box = element("input", { type: "checkbox", name: "class", value: term.name, form: "none", "aria-label": term.title, "aria-description": term.definition || undefined });
  const [name, definition] = described(term);
  const passages = element("button", { type: "button", class: "jump", hidden: true, "aria-label": `Go to a passage for ${term.title}` });
  passages.onclick = () => jumpTo(coding.get({ subject: term.name, group }));
  const label = element("label", {}, box, found ? name : element("span", {}, term.label), definition);
  return element("div", { class: "chip", "data-class": term.name }, label, passages);
}

const search = offerSearch(filter, byId("found"), (term) => chip(term, true), (searching) => {
  tree.hidden = searching;
  showTicks();
});
tree.addEventListener("keydown", walkByArrows);

function start() {
  drawTree(tree, { chosen: chosen().map(({ subject }) => subject), chip, beside: noAnswerChoice, drawn: showTicks });
  draw();
}

form.addEventListener("change", ({ target }) => {
  if (target.name === "class") pick({ subject: target.value, group }, target.checked);
  if (target.name === "link") pick(inGroup(target.value), target.checked);
  if (target.closest("#found")) {
    filter.value = "";
    filter.focus();
    search();
  }
  if (target.dataset.question) {
    coding.setNoAnswer(target.dataset.question, target.value);
    changed();
  }
  if (target.name === "edits") {
    coding.read(); // a draft
    start();
    changed();
  }
});

byId("nothing").onclick = () => {
  const open = facets.filter((name) => !coding.noAnswer(name));
  open.forEach((name) => coding.setNoAnswer(name, "nothing applies"));
  changed();
};

// Suggestions

function showSuggestions(page) {
  swap(page.getElementById("suggestions"));
  showTicks();
  mark({ evidence: [...all("[data-evidence]")].map(({ dataset }) => ({ text: dataset.evidence })) });
}

document.addEventListener("click", ({ target }) => {
  const suggestion = target.closest("[data-annotation]")?.dataset.annotation;
  if (target.closest("[data-accept]")) pick(inGroup(suggestion), true);
  if (target.closest("[data-reject]")) {
    send("/annotate/reject", { paper: form.elements.paper.value, suggestion }).then(showSuggestions, showFailure);
  }
  const evidence = target.closest("button[data-evidence]")?.dataset.evidence;
  if (evidence) jump({ text: evidence });
});

function define({ target }) {
  const term = classes.get(target.closest?.(".chip, .fold")?.closest("[data-class]")?.dataset.class);
  Object.assign(byId("definition"), { hidden: !term?.definition || !!target.closest("#found"), textContent: `${term?.title}: ${term?.definition}` });
}

document.addEventListener("mouseover", define);
document.addEventListener("focusin", define);

start();
fetched(byId("suggestions").dataset.address).then(showSuggestions, (error) => {
  byId("suggestions").firstElementChild.textContent = `No suggestions: ${error.message}`;
});
