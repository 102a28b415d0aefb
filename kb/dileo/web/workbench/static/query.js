// YASGUI on this study's endpoint. Its other completers would ask public services.
import { request } from "./submit.js";
import { fetched, swap } from "./workbench.js";

const editor = document.getElementById("editor");
const shipped = document.getElementById("shipped");
const typed = () => document.querySelector("#typed textarea");
const endpoint = new URL("/sparql", location).href;
const options = () => ({ inferred: document.getElementById("inferred").checked });

Yasgui.Yasqe.defaults.autocompleters = ["variables"];
Yasgui.Yasqe.prototype.query = () => attempt(run);
const yasgui = new Yasgui(editor, {
  requestConfig: { endpoint, method: "POST" },
  endpointCatalogueOptions: { getData: () => [] },
  populateFromUrl: false, // a link could otherwise name another endpoint
  persistenceId: null,
  autofocus: false,
});
const [yasqe, yasr] = [yasgui.getTab().getYasqe(), yasgui.getTab().getYasr()];
yasqe.getInputField().setAttribute("aria-label", "Query");
yasqe.getScrollerElement().tabIndex = 0; // so that it scrolls by keyboard
yasr.plugins.table.persistentConfig.compact = true; // 3, not "3"^^xsd:integer

// The server declares these for every query, so the editor must not mark them as errors.
const mode = yasqe.getMode();
const { startState } = mode;
mode.startState = () => ({ ...startState(), prefixes: JSON.parse(editor.dataset.prefixes) });

function showTyped() {
  if (yasqe.getValue() === typed().value) return;
  yasqe.setValue(typed().value);
  yasqe.collapsePrefixes(true);
}

function report(reason) {
  const outcome = Object.assign(document.createElement("div"), { id: "outcome" });
  if (reason) {
    const note = Object.assign(document.createElement("p"), { className: "notice error sentence", textContent: reason });
    note.setAttribute("role", "alert");
    outcome.append(note);
  }
  swap(outcome);
}

showTyped();
document.addEventListener("change", ({ target }) => target === typed() && showTyped());
yasqe.on("change", () => {
  typed().value = yasqe.getValue();
  typed().dispatchEvent(new Event("input", { bubbles: true }));
});

// Choosing a query or a parameter loads it, and a run waits for that.

let loading = Promise.resolve();

async function load(isAnother) {
  const address = `/query?${new URLSearchParams(isAnother ? { name: shipped.elements.name.value } : new FormData(shipped))}`;
  const page = await fetched(address);
  if (isAnother) swap(page.getElementById("parameters"));
  swap(page.getElementById("typed"));
  history.replaceState(null, "", address);
  editor.classList.add("no-result");
  report();
  showTyped();
}

shipped.addEventListener("submit", (event) => event.preventDefault());
shipped.addEventListener("change", ({ target }) => {
  loading = loading.catch(() => {}).then(() => load(target.name === "name"));
  loading.catch((error) => report(error.message));
});

const post = (fields, headers = {}) => ({ method: "POST", headers, body: new URLSearchParams(fields) });
const ask = (Accept) => request(endpoint, post({ query: yasqe.getValue(), ...options() }, { Accept }));

async function run() {
  editor.classList.add("no-result");
  if (!yasqe.getValue().trim()) throw new Error("Write a query first, or fill in the shipped one's parameters.");
  if (yasqe.getQueryMode() === "update") {
    const page = await fetched("/query/update", post({ update: yasqe.getValue() }));
    return swap(page.getElementById("outcome"));
  }
  const start = performance.now();
  const response = await ask("application/sparql-results+json, text/turtle");
  const { ok, status, statusText, headers, type } = response;
  editor.classList.remove("no-result");
  yasr.setResponse({ ok, status, statusText, headers, type, content: await response.text() }, Math.round(performance.now() - start));
}

// YASGUI's own download would let a title run as a spreadsheet's formula.
async function download() {
  const response = await ask("text/csv, text/turtle");
  const link = document.createElement("a");
  link.download = response.headers.get("Content-Type").includes("csv") ? "result.csv" : "result.ttl";
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
}

/** One thing at a time, so that a double click stores an update once. */
async function attempt(action) {
  if (editor.hasAttribute("aria-busy")) return;
  editor.setAttribute("aria-busy", "true");
  report();
  const loaded = loading;
  loading = loading.catch(() => {});
  await loaded.then(action).catch((error) => report(error.message));
  editor.removeAttribute("aria-busy");
}

document.getElementById("download").addEventListener("click", () => attempt(download));
