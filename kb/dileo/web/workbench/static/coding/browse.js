// The scheme's page: finding a class to look at, or to merge this one into.
import { described, offerSearch } from "./scheme.js";
import { element } from "./text.js";

const byId = (id) => document.getElementById(id);
const link = (term) => element("a", { class: "chip", href: `/scheme?class=${encodeURIComponent(term.name)}` }, described(term));
const choice = (term) =>
  element("div", { class: "chip" }, element("label", {}, element("input", { type: "radio", name: "into", value: term.name }), described(term)));

offerSearch(byId("filter"), byId("found"), link, (searching) => (byId("scheme").hidden = searching));
if (byId("target")) offerSearch(byId("target"), byId("targets"), choice);
