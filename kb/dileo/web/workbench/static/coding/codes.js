// The list of a paper's codes, in which values, quotes and notes are entered.
import { isClass, isNoAnswer, isValue } from "./coding.js";
import { classes, fields, titleOf, verbs } from "./scheme.js";
import { element } from "./text.js";

const REASONS = { "": "Not yet coded", "nothing applies": "Nothing applies", "not reported": "Not reported" };
const HINTS = { number: "A number", date: "YYYY-MM-DD" };

export function inWords(code) {
  const { subject, property, object, value } = code;
  if (isValue(code)) return titleOf(property) + (subject && ` of ${titleOf(subject)}`);
  if (object) return `${titleOf(subject)} ${verbs.get(property) ?? property} ${titleOf(object)}`;
  return titleOf(subject) + (value && `: ${value}`);
}

const options = (labels, chosen) => Object.entries(labels).map(([value, label]) => element("option", { value, selected: value === chosen }, label));

/** Why a facet or field is empty. The page keeps its value in step. */
export function noAnswerChoice(question) {
  const attributes = { class: "no-answer", "data-question": question, "aria-label": `Why ${titleOf(question)} has no answer` };
  return element("select", attributes, options(REASONS, ""));
}

export class CodeList {
  /** `page` has `typed`, `changed`, `remove`, `quote` and `jump`. */
  constructor(coding, group, page) {
    Object.assign(this, { coding, group, page });
  }

  /** Draw again, with the focus on `wanted`, a code or quote, or else where it was. */
  draw(codeList, fieldList, wanted) {
    const controls = () => [codeList, fieldList].flatMap((list) => [...list.querySelectorAll("button, select, textarea")]);
    const place = controls().indexOf(document.activeElement);
    const own = this.coding.codes.filter((code) => (isNoAnswer(code) ? !fields.has(code.subject) : code.group === this.group && !isValue(code)));
    this.inputs = new Map();
    codeList.replaceChildren(...[...own.filter(isClass), ...own.filter((code) => !isClass(code))].map((code) => this.code(code)));
    fieldList.replaceChildren(...this.fieldsOf("", ""));
    (this.inputs.get(wanted) ?? controls()[Math.min(place, controls().length - 1)])?.focus();
  }

  button(text, label, onclick) {
    return element("button", { type: "button", class: "slim quiet", "aria-label": label, onclick }, text);
  }

  input(holder, part, attributes, choices) {
    const input = choices ? element("select", attributes, options(choices, holder[part])) : element("textarea", { rows: 1, ...attributes }, holder[part]);
    input.oninput = () => {
      holder[part] = input.value;
      if ("by" in holder) holder.by = ""; // it is no longer what they wrote
      this.page.typed();
    };
    if (!this.inputs.has(holder)) this.inputs.set(holder, input);
    return input;
  }

  tools(code) {
    const name = inWords(code);
    const add = (quote) => code.quotes.push(quote) && this.page.changed(quote);
    const blank = () => ({ text: "", note: "", page: "", by: "" });
    return [
      this.button("Quote", `Add a quote to ${name}`, () => this.page.quote(code) || add({ ...blank(), typed: true })),
      this.button("Note", `Add a note to ${name}`, () => add(blank())),
    ];
  }

  code(code) {
    const name = inWords(code);
    const quoted = code.quotes.some(({ text }) => text);
    const title = quoted ? element("button", { type: "button", class: "plain grow", onclick: () => this.page.jump(code) }, name) : element("b", { class: "grow" }, name);
    const head = element("div", { class: "line" }, title, this.tools(code), this.button("✕", `Remove ${name}`, () => this.page.remove(code)));
    return element("li", {}, head, this.quotes(code), isClass(code) && this.fieldsOf(code.subject, code.group));
  }

  quotes(code) {
    const name = inWords(code);
    return code.quotes.map((quote) => {
      const source = [quote.page && `p. ${quote.page}`, quote.by].filter(Boolean).join(" · ");
      const jump = () => this.page.jump(code, quote);
      const passage = quote.typed
        ? this.input(quote, "text", { "aria-label": `Quote for ${name}`, placeholder: "The paper’s words" })
        : quote.text && element("button", { type: "button", class: "plain passage", onclick: jump }, `“${quote.text}” `, element("small", {}, source));
      const note = this.input(quote, "note", { "aria-label": `Note on ${name}`, placeholder: "A note" });
      const remove = this.button("✕", `Remove a ${quote.text ? "quote" : "note"} from ${name}`, () => {
        code.quotes.splice(code.quotes.indexOf(quote), 1);
        this.page.changed();
      });
      return element("div", { class: "line quoted" }, element("div", { class: "grow" }, passage, note), remove);
    });
  }

  /** The fields of a class, or with "" of the paper. Each has a row for every value, or an empty one. */
  fieldsOf(subject, group) {
    const held = () => this.coding.codes.filter((code) => isValue(code) && code.subject === subject && code.group === group);
    const offered = subject ? (classes.get(subject)?.fields ?? []) : [...fields.keys()].filter((name) => fields.get(name).ofPaper);
    const blank = (property) => {
      this.coding.codes.push({ subject, property, object: "", group, value: "", quotes: [] });
      return this.coding.codes.at(-1);
    };
    return [...new Set([...offered, ...held().map(({ property }) => property)])].map((property) => {
      const { kind, definition, single } = fields.get(property) ?? {};
      const values = held().filter((code) => code.property === property);
      const rows = (values.length ? values : [blank(property)]).map((code) => {
        const choices = kind === "boolean" && { "": "", yes: "Yes", no: "No" };
        const input = this.input(code, "value", { class: "grow", "aria-label": inWords(code), placeholder: HINTS[kind] }, choices);
        const tools = element("span", { class: "tools", hidden: !code.value }, this.tools(code));
        if (!single && !choices) tools.append(this.button("+", `Add another value to ${inWords(code)}`, () => this.page.changed(blank(property))));
        input.addEventListener("input", () => (tools.hidden = !input.value.trim()));
        return [element("div", { class: "line" }, input, tools), this.quotes(code)];
      });
      const empty = this.coding.noAnswer(property);
      const name = element("div", { class: "line" }, element("span", { class: "grow" }, titleOf(property)), noAnswerChoice(property));
      return element("div", { class: "field" }, name, definition && element("small", {}, definition), rows, empty && this.quotes(empty));
    });
  }
}
