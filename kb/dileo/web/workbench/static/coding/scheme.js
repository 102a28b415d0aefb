// The study's scheme, and finding a class in it.
import scheme from "/scheme/tree" with { type: "json" };
import { Letters, element, folded, wordsOf } from "./text.js";

const MOST_FOUND = 50;
export const { facets, others } = scheme;
export const classes = new Map(scheme.classes.map((term) => [term.name, term]));
export const fields = new Map(scheme.fields.map((field) => [field.name, field]));
export const verbs = new Map(scheme.verbs);
export const titleOf = (name) => classes.get(name)?.title ?? fields.get(name)?.label ?? name;

const parents = new Map(scheme.classes.map(({ name }) => [name, []]));
for (const { name, children } of scheme.classes) children.forEach((child) => parents.get(child).push(name));

/** The class and all above it. */
export function lineage(name) {
  const found = new Set([name]);
  for (const each of found) parents.get(each)?.forEach((parent) => found.add(parent));
  return found;
}

const indexed = new Map();
const lettersOf = (text) => indexed.get(text) ?? indexed.set(text, new Letters(text)).get(text);

/** Lower is better: its label, a synonym, a parent, its definition, and then the inside of a word. */
function rank(term, words, whole) {
  term.own ??= [term.label, ...term.synonyms].map(lettersOf);
  term.above ??= [...lineage(term.name)].slice(1).map((name) => lettersOf(classes.get(name).label));
  const same = term.own.findIndex(({ text }) => text === whole);
  if (same >= 0) return Math.min(same, 1);
  if (term.own[0].text.startsWith(whole)) return 2;
  let sum = 0;
  for (const word of words) {
    const has = (letters) => letters.hasWordStarting(word);
    if (term.own.some(has)) sum += 3;
    else if (term.above.some(has)) sum += 4;
    else if (has(lettersOf(term.definition))) sum += 6;
    else if (term.own.some(({ text }) => text.includes(word)) || folded(term.name) === word) sum += 7;
    else return Infinity;
  }
  return sum / words.length;
}

export function find(query) {
  const words = wordsOf(query);
  const ranked = words.length ? scheme.classes.map((term) => [rank(term, words, words.join("")), term]) : [];
  return ranked.filter(([rank]) => rank < Infinity).sort(([a], [b]) => a - b).map(([, term]) => term);
}

/** A class with where it stands and what it means. */
export function described(term) {
  const synonyms = term.synonyms.length ? `Also: ${term.synonyms.join(", ")}. ` : "";
  const path = term.path.length && element("span", { class: "path" }, ` in ${term.path.join(" › ")}`);
  return [element("span", {}, term.label, path), element("small", {}, synonyms + term.definition)];
}

/** Make a field list the classes that fit it. The arrows walk the list, and Enter takes the first. */
export function offerSearch(field, list, item, shown = () => {}) {
  const controls = () => [...list.querySelectorAll("input, a")];
  function search() {
    const found = find(field.value);
    const count = found.length > MOST_FOUND ? `The best ${MOST_FOUND} of ${found.length.toLocaleString("en")}.` : "";
    const note = element("p", { class: "small muted", role: "status" }, found.length ? count : "No class fits.");
    list.hidden = !field.value.trim();
    list.replaceChildren(...found.slice(0, MOST_FOUND).map(item), note);
    shown(!list.hidden);
  }
  field.addEventListener("input", search);
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter") event.preventDefault();
    if (list.hidden || event.isComposing) return;
    if (event.key === "Enter") controls()[0]?.click();
    if (event.key === "ArrowDown") {
      event.preventDefault();
      controls()[0]?.focus();
    }
  });
  list.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step && !(event.key === "Enter" && event.target.matches("input"))) return;
    event.preventDefault();
    if (step) [field, ...controls()][controls().indexOf(event.target) + 1 + step]?.focus();
    else event.target.click();
  });
  if (field.value) queueMicrotask(search); // typed while the scheme was on its way
  return search;
}
