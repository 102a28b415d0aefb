// Passages of a text on the page: finding one by its letters, and reading one that is selected.
import { Letters, folded } from "./text.js";

const OMISSION = /\[[^[\]]{0,80}\]|\.\.\.|…/;
const LONGEST_OMISSION = 2000;
const OPENING = 60; // letters that do for a quote which a running head or a figure interrupts
const IN_A_WORD = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}\p{M}]/u;

/** A text in parts, such as pages. A place is the range of a passage among all its letters. */
export class Parts {
  constructor(texts) {
    let length = 0;
    this.letters = new Letters(texts.join(" "));
    this.starts = [0, ...texts.map((text) => (length += new Letters(text).text.length))];
  }

  partAt(place) {
    return this.starts.findLastIndex((start) => start <= place.start);
  }

  /** Those at the start of a word, if there are any. */
  places(text) {
    const whole = folded(text);
    for (const pieces of [[whole], text.split(OMISSION).map(folded).filter(Boolean), [whole.slice(0, OPENING)]]) {
      const found = [...this.letters.places(pieces[0])].map((start) => this.through(start, pieces)).filter(Boolean);
      const words = found.filter(({ start }) => this.letters.starts.has(start));
      if (found.length) return words.length ? words : found;
    }
    return [];
  }

  through(start, pieces) {
    let end = start;
    for (const piece of pieces) {
      const at = this.letters.text.slice(end, end + LONGEST_OMISSION + piece.length).indexOf(piece);
      if (at < 0) return null;
      end += at + piece.length;
    }
    return { start, end };
  }
}

/** The range in an element from one of its letters to another. */
export function rangeOf(part, start, end) {
  const nodes = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  const range = new Range();
  let count = 0;
  while (count < end && nodes.nextNode()) {
    const node = nodes.currentNode;
    const size = folded(node.data).length;
    if (count + size <= start) {
      count += size;
      continue;
    }
    let offset = 0;
    for (const character of node.data) {
      const letters = folded(character).length;
      if (letters && count <= start && start < count + letters) range.setStart(node, offset);
      offset += character.length;
      if (letters && (count += letters) > start) range.setEnd(node, offset);
      if (count >= end) break;
    }
  }
  return range;
}

/** Widened to whole words. */
export function widened(selected) {
  const range = selected.cloneRange();
  const splits = ({ data }, at) => data && IN_A_WORD.test(data[at - 1] ?? "") && IN_A_WORD.test(data[at] ?? "");
  while (splits(range.startContainer, range.startOffset)) range.setStart(range.startContainer, range.startOffset - 1);
  while (splits(range.endContainer, range.endOffset)) range.setEnd(range.endContainer, range.endOffset + 1);
  return range;
}

/** On one line. A hyphen at a line's end goes, unless `known` text spells the word with it. */
export function textOf(range, known) {
  const copy = range.cloneContents();
  copy.querySelectorAll("br").forEach((gap) => gap.replaceWith("\n"));
  copy.querySelectorAll("p, h2, h3, .textLayer").forEach((block) => block.append("\n"));
  const joined = (_, left, right) => (known.includes(`${left}-${right}`) ? `${left}-${right}` : left + right);
  return copy.textContent.replace(/(\p{L}{1,40})[-‐\u00ad] *\n\s*(\p{L}+)/gu, joined).replace(/[\s\0]+/g, " ").trim().normalize();
}
