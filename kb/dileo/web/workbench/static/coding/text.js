// What the coding pages share: comparing text by its letters alone, and making elements.
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const STROKES = { ł: "l", ø: "o", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", ς: "σ" };

/** Without case, accents, hyphens or gaps. */
export function folded(text) {
  if (/^[\w]*$/.test(text)) return text.toLowerCase().replaceAll("_", "");
  const letters = text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return letters.replace(/[łøđıßæœς]/g, (letter) => STROKES[letter]);
}

export const wordsOf = (text) => (text.match(WORD) ?? []).map(folded).filter(Boolean);

/** A text's letters, and where among them its words start. */
export class Letters {
  constructor(text) {
    const words = wordsOf(text);
    let length = 0;
    this.text = words.join("");
    this.starts = new Set(words.map((word) => (length += word.length) - word.length));
  }

  /** Each place where some folded letters stand. */
  *places(letters) {
    for (let at = -1; letters && (at = this.text.indexOf(letters, at + 1)) >= 0; ) yield at;
  }

  hasWordStarting(letters) {
    for (const at of this.places(letters)) if (this.starts.has(at)) return true;
    return false;
  }
}

/** Text is only ever put in as text. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made[name] = value;
    else if (value !== false && value !== undefined) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}
