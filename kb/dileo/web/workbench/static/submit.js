// Every POST form is sent from here, so that a refusal or a cut connection leaves it as it is.
// The server's half is submissions.py.
import { draftOf, isPosted } from "./drafts.js";

const UNREACHABLE = "The server is not answering. Check your connection and that the workbench is running.";
const LEAVING_MS = 10_000; // if the page is still here then, the reader has stopped the next one
let sending = false;
let unanswered = {};
let departures = 0;
addEventListener("beforeunload", () => departures++);

/** Like fetch, for the person that this page was drawn for. A refusal throws its reason. */
export async function request(address, options = {}) {
  const headers = { "Dileo-Person": document.body.dataset.person, ...options.headers };
  const response = await fetch(address, { ...options, headers }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  if (response.headers.get("Content-Type")?.startsWith("text/plain")) throw new Error(await response.text());
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const reasons = [...page.querySelectorAll("p[role=alert], [role=alert] li, [data-advice]")];
  const said = reasons.map(({ textContent }) => textContent.trim().replace(/(?<![.?!])$/, ".")).join("\n");
  throw new Error(said || `The server answered ${response.status}. ${page.body.textContent.slice(0, 300)}`);
}

/** The same key for the same form again, so that one which did arrive is not done twice. */
function keyFor(address, data) {
  const content = JSON.stringify([address, ...[...data].map(([name, value]) => [name, value.name ?? value, value.size])]);
  if (unanswered.content !== content) unanswered = { content, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  return unanswered.key;
}

function showRefusal(form, reason) {
  const note = Object.assign(document.createElement("div"), { id: "refused", className: "notice error form-note" });
  const part = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });
  note.setAttribute("role", "alert");
  note.append(part("b", "Not saved."), part("p", reason, "sentence"), part("p", "What you entered is still here, to send again."));
  (form.checkVisibility() ? form : document.querySelector("main")).prepend(note);
  note.scrollIntoView({ block: "nearest" });
}

async function send(form, button) {
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? location.href;
  const data = new FormData(form, button);
  const files = [...data.values()].filter((value) => value instanceof File);
  const limit = Number(document.body.dataset.uploadLimit);
  if (files.reduce((sum, file) => sum + file.size, 0) > limit) {
    throw new Error(`These files are over the limit of ${limit / 2 ** 20} MB. Send fewer at a time.`);
  }
  const markSaved = draftOf(form)?.saved();
  const [key, before] = [keyFor(address, data), departures];
  const body = files.length ? data : new URLSearchParams(data);
  const response = await request(address, { method: "POST", body, headers: { "Idempotency-Key": key } });
  const { saved, next, download } = await response.json();
  if (!next) unanswered = {};
  if (saved && button?.dataset.draft !== "keep") markSaved?.();
  form.dispatchEvent(new CustomEvent("answered", { bubbles: true, detail: { saved } }));
  if (saved && next && departures > before) return true; // they have followed a link meanwhile
  const target = new URL(next ?? location.pathname + location.search, location);
  if (!next) target.searchParams.set("answer", key);
  const onlyScrolls = target.hash && target.pathname + target.search === location.pathname + location.search;
  location.assign(target);
  if (onlyScrolls) location.reload();
  return !download;
}

// On the window, so that a page's own handler can come first and prevent this.
addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || !isPosted(form) || submitter?.getAttribute("formmethod") === "get") return;
  event.preventDefault();
  if (sending) return;
  sending = true;
  form.setAttribute("aria-busy", "true");
  document.getElementById("refused")?.remove();
  const leaving = await send(form, submitter).catch((error) => showRefusal(form, error.message));
  if (leaving) await new Promise((wake) => setTimeout(wake, LEAVING_MS));
  sending = false;
  form.removeAttribute("aria-busy");
});

// The second half of a double click may land on the next page, whose button is in the same place.
addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail > 1 && button?.type === "submit" && button.form && isPosted(button.form)) event.preventDefault();
});

// A page that Back brings out of the browser's memory may be out of date, or someone else's.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

const address = new URL(location);
if (address.searchParams.has("answer")) {
  address.searchParams.delete("answer");
  history.replaceState(null, "", address);
}
