// One paper's coding while it is edited. The server's half is coding_form.py.
import { lineage } from "./scheme.js";

const STATEMENT = ["subject", "property", "object", "group", "value"];
const QUOTE = ["text", "note", "page", "by"];
const named = (names, cells) => Object.fromEntries(names.map((name, at) => [name, cells[at] ?? ""]));
const cellsOf = (names, part) => names.map((name) => part[name] ?? "");
const keyOf = (statement) => JSON.stringify(cellsOf(STATEMENT, statement));

export const statementOf = (cells) => named(STATEMENT, cells);
export const isNoAnswer = ({ property, value }) => !property && !!value;
export const isClass = ({ property, value }) => !property && !value;
export const isValue = ({ property, object }) => !!property && !object;
const isBlank = (code) => isValue(code) && !code.value.trim();

/** A code is a class, a link, a value or a no-answer, with its `quotes`. */
export class Coding {
  /** `edits` is the form's field that holds what was added and removed. */
  constructor(stored, edits) {
    this.stored = new Set(JSON.parse(stored).map((cells) => JSON.stringify(cells)));
    this.edits = edits;
    this.read();
  }

  read() {
    const [added, removed] = JSON.parse(this.edits.value || "[[], []]");
    const gone = new Set(removed.map((cells) => JSON.stringify(cells)));
    const kept = [...this.stored].filter((key) => !gone.has(key)).map((key) => JSON.parse(key));
    this.codes = [];
    for (const cells of [...kept, ...added]) {
      const code = this.add(statementOf(cells));
      const quote = named(QUOTE, cells.slice(STATEMENT.length));
      const same = (other) => JSON.stringify(other) === JSON.stringify(quote);
      if (cells.length > STATEMENT.length && !code.quotes.some(same)) code.quotes.push(quote);
    }
  }

  write() {
    const answered = this.answered();
    this.codes = this.codes.filter((code) => !(isNoAnswer(code) && answered.has(code.subject)));
    const now = new Set();
    for (const code of this.codes.filter((code) => !isBlank(code))) {
      now.add(keyOf(code));
      for (const quote of code.quotes.filter(({ text, note }) => text.trim() || note.trim())) {
        now.add(JSON.stringify([...cellsOf(STATEMENT, code), ...cellsOf(QUOTE, quote)]));
      }
    }
    const [added, removed] = [now.difference(this.stored), this.stored.difference(now)];
    this.edits.value = added.size || removed.size ? `[[${[...added]}], [${[...removed]}]]` : "";
  }

  get(statement) {
    const key = keyOf(statement);
    return this.codes.find((code) => keyOf(code) === key);
  }

  /** With the classes that it rests on. */
  add(statement) {
    const { subject, property, object, group } = statement;
    for (const end of property ? [subject, object].filter(Boolean) : []) this.add({ subject: end, group });
    if (!this.get(statement)) this.codes.push({ ...statementOf(cellsOf(STATEMENT, statement)), quotes: [] });
    return this.get(statement);
  }

  /** The code, and for a class its links and values. */
  restingOn(code) {
    const rests = (other) => other.property && other.group === code.group && [other.subject, other.object].includes(code.subject);
    return this.codes.filter((other) => other === code || (isClass(code) && rests(other) && !isBlank(other)));
  }

  remove(code) {
    const gone = this.restingOn(code);
    this.codes = this.codes.filter((other) => !gone.includes(other));
  }

  /** The facets and fields that have an answer. */
  answered() {
    const answers = this.codes.filter((code) => !isNoAnswer(code) && !isBlank(code));
    return new Set(answers.flatMap((code) => (isClass(code) ? [...lineage(code.subject)] : [code.property])));
  }

  noAnswer(question) {
    return this.codes.find((code) => isNoAnswer(code) && code.subject === question);
  }

  /** With no reason, the question is not yet coded. */
  setNoAnswer(question, reason) {
    const held = this.noAnswer(question);
    if (!reason) held && this.remove(held);
    else if (held) held.value = reason;
    else this.add({ subject: question, value: reason });
  }
}
