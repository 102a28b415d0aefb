// The scheme as a tree of boxes to tick. Only what is unfolded is drawn, so its size does not matter.
import { classes, facets, lineage, others } from "./scheme.js";
import { element } from "./text.js";

const UNFOLDED = 160; // classes, in as many whole levels as fit
const AT_ONCE = 200; // subclasses of one class

function depthToUnfold() {
  let [level, shown, depth] = [facets, 0, 0];
  while ((level = level.flatMap((name) => classes.get(name).children)).length && (shown += level.length) <= UNFOLDED) depth++;
  return depth;
}

/** A part that is filled when it is first unfolded. */
function folding(name, label, children, open, fill) {
  const inside = element("div", { class: "branches" });
  const button = element("button", { type: "button", class: "fold", "data-fold": name, "aria-label": `Classes under ${label}` });
  function unfold(open) {
    button.setAttribute("aria-expanded", open);
    inside.hidden = !open;
    if (open && !inside.children.length) fill(inside, children);
  }
  button.onclick = () => unfold(inside.hidden);
  unfold(open);
  return [button, inside];
}

/** `chip` draws a class, `beside` what goes beside a facet's name; `drawn` hears of each later part. */
export function drawTree(container, { chosen, chip, beside, drawn }) {
  const depth = depthToUnfold();
  const leading = new Set(chosen.flatMap((name) => [...lineage(name)].slice(1)));
  const count = (name) => element("span", { class: "badge solid", "data-count": name, hidden: true });

  const filler = (level) =>
    function fill(inside, names) {
      const more = names.length > AT_ONCE && element("button", { type: "button", class: "slim" }, `${names.length - AT_ONCE} more`);
      inside.append(...names.slice(0, AT_ONCE).map((name) => node(name, level)), ...(more ? [more] : []));
      if (more) {
        more.onclick = () => {
          fill(inside, names.slice(AT_ONCE));
          more.nextElementSibling.querySelector("input").focus();
          more.remove();
        };
      }
      if (inside.isConnected) drawn();
    };

  function node(name, level) {
    const term = classes.get(name);
    if (!term.children.length) return chip(term);
    const [button, inside] = folding(name, term.title, term.children, level < depth || leading.has(name), filler(level + 1));
    return element("div", { class: "branch" }, element("div", { class: "stem" }, button, chip(term), count(name)), inside);
  }

  function top(name, label, children, open) {
    const [button, inside] = folding(name, label, children, open, filler(1));
    button.append(label);
    const head = element("div", { class: "stem" }, button, name && [count(name), beside(name)]);
    return element("div", { class: "facet", role: "group", "aria-label": label, "data-class": name || undefined }, head, inside);
  }

  const tops = facets.map((name) => {
    const { title, children } = classes.get(name);
    if (children.length) return top(name, title, children, depth > 0 || leading.has(name));
    return element("div", { class: "stem" }, chip(classes.get(name)), beside(name));
  });
  const outside = others.some((name) => leading.has(name) || chosen.includes(name));
  if (others.length) tops.push(top("", "Classes outside the facets", others, outside));
  container.replaceChildren(...tops);
}

/** Up and down go from class to class; right unfolds, and left folds. */
export function walkByArrows(event) {
  const { currentTarget: tree, target, key } = event;
  if (!key.startsWith("Arrow") || target.matches("select")) return;
  event.preventDefault();
  const stops = [...tree.querySelectorAll("input, .facet > .stem > .fold")].filter((stop) => !stop.closest("[hidden]"));
  const fold = target.closest(".stem")?.querySelector(".fold");
  const here = stops.indexOf(target.closest(".branch > .stem")?.querySelector("input") ?? target);
  if (fold && key === (fold.ariaExpanded === "true" ? "ArrowLeft" : "ArrowRight")) fold.click();
  else if (key === "ArrowLeft") {
    const stem = target.closest(".branches")?.previousElementSibling;
    (stem?.querySelector("input") ?? stem?.querySelector(".fold"))?.focus();
  } else stops[here + (key === "ArrowUp" ? -1 : 1)]?.focus();
}
