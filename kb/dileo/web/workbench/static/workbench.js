// What every page does: keyboard shortcuts, and showing what others change.
import { isEdited } from "./drafts.js";
import { request } from "./submit.js";

const IDLE_MS = 2000;
const BUSY_MS = 400;
const TYPING = "textarea, select, input:not([type=checkbox], [type=radio], [type=file])";
const CONTROLS = "a, button, input:not([type=hidden]), select, textarea, summary";
const AIMED_AT = ":is(li, [data-keep-place]) button:is(:hover, :focus)";

/** The page or part at an address, as a document. A refusal throws its reason. */
export async function fetched(address, options) {
  const response = await request(address, options);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Put a part in the place of the one with its id, keeping the focus and what is unfolded. */
export function swap(part) {
  const old = document.getElementById(part.id);
  if (!old) return;
  const focused = [...old.querySelectorAll(CONTROLS)].indexOf(document.activeElement);
  const details = part.querySelectorAll("details");
  old.querySelectorAll("details").forEach(({ open }, at) => details[at]?.toggleAttribute("open", open));
  old.replaceWith(part);
  part.querySelectorAll(CONTROLS)[focused]?.focus({ preventScroll: true });
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  // Enter in a field would press the form's first button, which nobody means.
  const idleEnter = key === "Enter" && target.matches("[data-no-enter] input");
  if (idleEnter) event.preventDefault();
  if (target.matches(TYPING)) {
    if (key === "Escape" || (idleEnter && target.type !== "search")) target.blur();
    return;
  }
  const control = document.querySelector(`[data-key="${CSS.escape(key.toLowerCase())}"]`);
  if (!control || event.repeat) return;
  event.preventDefault();
  if (control.matches(TYPING)) control.focus();
  else control.click();
});

document.addEventListener("click", ({ target }) => target.closest("[data-back]") && history.back());

// After a form in a list is sent, the next page opens at the same place in the list.
document.addEventListener("submit", ({ target }) => {
  const list = target.closest("[data-keep-place]");
  if (list) sessionStorage.place = [...list.querySelectorAll(CONTROLS)].indexOf(document.activeElement);
});
if (document.activeElement === document.body) {
  // Otherwise they are typing already, and the rest would go into another field.
  document.querySelector("[data-keep-place]")?.querySelectorAll(CONTROLS)[sessionStorage.place]?.focus();
}
delete sessionStorage.place;

for (const control of document.querySelectorAll("[data-key]")) {
  control.setAttribute("aria-keyshortcuts", control.dataset.key);
}
const menu = document.querySelector(".sidebar nav");
const { offsetLeft = 0, offsetTop = 0 } = menu.querySelector("[aria-current]") ?? {};
menu.scrollTo(offsetLeft - menu.clientWidth / 3, offsetTop - menu.clientHeight + 80);

const liveParts = (page) => [...page.querySelectorAll("[data-live]")];
const served = new Map(liveParts(document).map((part) => [part.id, part.outerHTML]));
let revision = document.body.dataset.revision;

function hasTyping(part) {
  const fields = [...part.querySelectorAll("input, textarea")];
  return isEdited(part) || fields.some((field) => field.value !== field.defaultValue);
}

async function refresh() {
  const latest = (await fetched("/revision")).body.textContent;
  if (!served.size || (latest === revision && !document.querySelector("[data-busy]"))) return;
  const page = await fetched(document.body.dataset.refresh);
  let isHeld = false;
  for (const part of liveParts(page)) {
    const old = document.getElementById(part.id);
    if (!old || part.outerHTML === served.get(part.id) || hasTyping(old)) continue;
    if (old.querySelector(AIMED_AT)) {
      isHeld = true; // another row's button would take its place
      continue;
    }
    served.set(part.id, part.outerHTML);
    swap(part);
  }
  if (!isHeld) revision = latest;
}

async function watch(took = 0) {
  // A page that is slow to make is asked for less often.
  const pause = document.querySelector("[data-busy]") ? BUSY_MS : Math.max(IDLE_MS, 5 * took);
  await new Promise((wake) => setTimeout(wake, pause));
  const start = performance.now();
  const warning = document.getElementById("offline");
  if (!document.hidden && !document.querySelector("form[aria-busy]")) {
    await refresh().then(
      () => (warning.hidden = true),
      (error) => {
        warning.textContent = `This page may be out of date: ${error.message}`;
        warning.hidden = false;
      },
    );
  }
  watch(performance.now() - start);
}

watch();
