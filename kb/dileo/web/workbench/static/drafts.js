// What is typed into a POST form stays in this browser until the form is saved.
//
// A draft belongs to one person and to one form, which is known by its address and hidden fields
// and never by its place on the page. It holds only what was edited, so it can be laid over a
// form that someone else has changed meanwhile.
//
//   <form data-draft="off">      keeps none
//   <form data-draft="NAME">     is known by NAME instead; this also gives a GET form a draft
//   <form data-formerly='[NAME]'> takes over a draft that was left under an earlier name
//   <button data-draft="keep">   sends the form without saving it, as a preview does
const KEPT_MS = 60 * 24 * 3600 * 1000;
const VERSION = /^(version|stored|old_.*)$/; // hidden fields that say what a form was based on
const UNKEPT = ["hidden", "file", "password", "submit", "button", "reset", "fieldset", "output"];
const PREFIX = "dileo-draft ";
const drafts = new WeakMap();

const isTick = (field) => field.type === "checkbox" || field.type === "radio";
const hasOptions = (field) => field.matches("select");
const values = (options) => JSON.stringify(options.map((option) => option.value));

function valueOf(field) {
  return hasOptions(field) ? values([...field.selectedOptions]) : isTick(field) ? field.checked : field.value;
}

function servedValueOf(field) {
  if (!hasOptions(field)) return isTick(field) ? field.defaultChecked : field.defaultValue;
  const served = [...field.options].filter((option) => option.defaultSelected);
  return values(served.length || field.multiple ? served : [...field.options].slice(0, 1));
}

function setValue(field, value) {
  if (!hasOptions(field)) field[isTick(field) ? "checked" : "value"] = value;
  else for (const option of field.options) option.selected = JSON.parse(value).includes(option.value);
}

// A field named "action" or "id" hides the form's property of that name.
const controls = (form) => [...Reflect.get(HTMLFormElement.prototype, "elements", form)];
export const isPosted = (form) => form.getAttribute("method")?.toLowerCase() === "post";

function fieldsOf(form) {
  const fields = new Map();
  for (const field of controls(form).filter(({ name, type }) => name && !UNKEPT.includes(type))) {
    let key = `${field.name} ${isTick(field) ? field.value : field.id || field.getAttribute("aria-label") || ""}`;
    while (fields.has(key)) key += "+";
    fields.set(key, field);
  }
  return fields;
}

function hiddenOf(form, versions) {
  const hidden = controls(form).filter(({ type, name }) => type === "hidden" && VERSION.test(name) === versions);
  return JSON.stringify(hidden.map(({ name, value }) => [name, value]));
}

function read(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null; // the browser allows no storage
  }
}

const keyOf = (name) => `${PREFIX}${document.body.dataset.person} ${name}`;

function move(from, to) {
  if (!read(from) || read(to)) return;
  try {
    localStorage.setItem(to, localStorage.getItem(from));
    localStorage.removeItem(from);
  } catch {
    // Storage is full; it stays where it is.
  }
}

class Draft {
  constructor(form) {
    const address = form.getAttribute("action") ?? location.pathname + location.search;
    const name = form.dataset.draft ?? `${address} ${form.getAttribute("id")} ${hiddenOf(form, false)}`;
    this.form = form;
    this.key = keyOf(name);
    JSON.parse(form.dataset.formerly ?? "[]").forEach((earlier) => move(keyOf(earlier), this.key));
    const { edits = [], version } = read(this.key) ?? {};
    this.overtaken = version !== hiddenOf(form, true);
    this.waiting = new Map(edits); // by field, [what it held, what was typed], until the field appears
    this.bases = new Map();
    this.written = JSON.stringify(edits);
  }

  edits() {
    const edits = new Map(this.waiting);
    for (const [key, field] of fieldsOf(this.form)) {
      if (!this.bases.has(key)) this.bases.set(key, servedValueOf(field));
      if (valueOf(field) !== this.bases.get(key)) edits.set(key, [this.bases.get(key), valueOf(field)]);
    }
    return [...edits];
  }

  write() {
    const edits = this.edits();
    // An idle tab leaves another's draft alone. One that was typed in puts its own back.
    const stored = this.typed ? JSON.stringify(read(this.key)?.edits) : this.written;
    if (JSON.stringify(edits) === stored) return;
    try {
      const draft = { edits, version: hiddenOf(this.form, true), when: Date.now() };
      if (edits.length) localStorage.setItem(this.key, JSON.stringify(draft));
      else localStorage.removeItem(this.key);
      this.written = JSON.stringify(edits);
      this.typed = edits.length > 0;
    } catch {
      // Storage is full or barred; leaving the page then asks first.
    }
  }

  restore() {
    if (!this.waiting.size) return;
    const [restored, replaced] = [[], []];
    for (const [key, field] of fieldsOf(this.form)) {
      if (!this.waiting.has(key)) continue;
      const [base, value] = this.waiting.get(key);
      const served = servedValueOf(field);
      this.waiting.delete(key);
      // A refusal's page shows what was typed as if it were stored.
      if ("refused" in document.body.dataset) this.bases.set(key, base);
      if (value === served) continue;
      if (served !== base && !hasOptions(field)) replaced.push(served);
      setValue(field, value);
      restored.push(field);
    }
    if (restored.length) this.announce(replaced);
    for (const field of restored) {
      for (let fold = field; (fold = fold.parentElement?.closest("details")); ) fold.open = true;
      field.dispatchEvent(new Event("change", { bubbles: true }));
    }
    this.write();
  }

  announce(replaced) {
    if ("refused" in document.body.dataset || this.note?.isConnected) return;
    const changed = this.overtaken || replaced.length ? " Someone has changed it meanwhile" : "";
    const theirs = replaced.length ? `, to “${replaced.join("”, “")}”` : "";
    const discard = Object.assign(document.createElement("button"), { type: "button", className: "slim" });
    discard.append("Discard my changes");
    discard.onclick = () => {
      this.waiting.clear();
      this.saved()();
      location.reload();
    };
    this.note = Object.assign(document.createElement("p"), { className: "notice warning small row form-note" });
    this.note.setAttribute("role", "status");
    this.note.append(`This holds changes of yours that are not saved.${changed}${theirs}${changed && "."}`, discard);
    this.form.prepend(this.note);
  }

  /** Gives a function that counts the present values as saved; later typing stays a draft. */
  saved() {
    const sent = new Map([...fieldsOf(this.form)].map(([key, field]) => [key, valueOf(field)]));
    return () => {
      this.bases = sent;
      this.waiting.clear();
      this.write();
    };
  }
}

export const draftOf = (form) => drafts.get(form);
const draftsIn = (part) => [...part.querySelectorAll("form")].map(draftOf).filter(Boolean);
export const isEdited = (part) => [draftOf(part), ...draftsIn(part)].some((draft) => draft?.edits().length);
const writeAll = () => draftsIn(document).forEach((draft) => draft.write());

function restoreAll() {
  for (const form of document.forms) {
    // The browser would put text back by its place in the page, into another row.
    if (isPosted(form) || form.dataset.draft) form.setAttribute("autocomplete", "off");
    const wanted = form.dataset.draft ? form.dataset.draft !== "off" : isPosted(form);
    if (wanted && !drafts.has(form)) drafts.set(form, new Draft(form));
    draftOf(form)?.restore();
  }
}

// By now a page's own script listens for the changes.
document.addEventListener("DOMContentLoaded", () => {
  restoreAll();
  new MutationObserver(restoreAll).observe(document.body, { childList: true, subtree: true });
  try {
    const isOld = (key) => key.startsWith(PREFIX) && Date.now() - read(key)?.when > KEPT_MS;
    Object.keys(localStorage).filter(isOld).forEach((key) => localStorage.removeItem(key));
  } catch {
    // no storage
  }
});
// Scripts set fields in answer to these events, without firing any.
for (const type of ["input", "change", "click", "keyup"]) addEventListener(type, writeAll);
addEventListener("pagehide", writeAll);
addEventListener("beforeunload", (event) => {
  writeAll();
  if (draftsIn(document).some((draft) => JSON.stringify(draft.edits()) !== draft.written)) event.preventDefault();
});
