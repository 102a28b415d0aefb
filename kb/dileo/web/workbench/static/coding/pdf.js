// A PDF as a column of pages, each a picture with its text laid over it to select.
// Links, forms and scripts in the file are never read.
import { GlobalWorkerOptions, TextLayer, getDocument } from "../vendor/pdfjs/pdf.min.js";
import { request } from "../submit.js";
import { element } from "./text.js";

const VENDOR = new URL("../vendor/pdfjs/", import.meta.url).href;
const MOST_PIXELS = 16_000_000; // in one canvas, as phones allow
const GAP = 16;
GlobalWorkerOptions.workerSrc = `${VENDOR}pdf.worker.min.js`;

export async function openPdf(container, address, drawn) {
  const data = await (await request(address)).arrayBuffer();
  const pdf = await getDocument({ data, useWasm: false, wasmUrl: VENDOR, standardFontDataUrl: VENDOR, verbosity: 0 }).promise;
  return new PdfPages(container, pdf, (await pdf.getPage(1)).getViewport({ scale: 1 }), drawn);
}

class PdfPages {
  /** `drawn` hears of each page whose text has appeared. */
  constructor(container, pdf, size, drawn) {
    Object.assign(this, { container, pdf, drawn, zoom: 1 });
    this.pages = Array.from({ length: pdf.numPages }, (_, at) => {
      const box = element("div", { class: "page", "data-page": at + 1, role: "group", "aria-label": `Page ${at + 1}` });
      return { box, size, number: at + 1 };
    });
    container.replaceChildren(...this.pages.map(({ box }) => box));
    this.fit();
    const near = new IntersectionObserver((entries) => entries.forEach((entry) => this.passed(entry)), { root: container, rootMargin: "100% 0px" });
    this.pages.forEach(({ box }) => near.observe(box));
    new ResizeObserver(() => this.fit()).observe(container);
    // While selecting, a cover under the words keeps a gap between them from selecting the whole page.
    container.addEventListener("pointerdown", () => container.classList.add("selecting"));
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => container.classList.remove("selecting"));
  }

  passed({ target, isIntersecting }) {
    const page = this.pages[target.dataset.page - 1];
    page.near = isIntersecting;
    if (isIntersecting) return this.draw(page);
    page.task?.cancel();
    page.box.querySelector("canvas")?.remove();
  }

  fit(zoom = this.zoom) {
    const { container } = this;
    const width = Math.round((container.clientWidth - GAP) * zoom);
    this.zoom = zoom;
    if (width <= 0 || width === this.width) return;
    const place = container.scrollTop / container.scrollHeight;
    this.width = width;
    this.pages.forEach((page) => this.resize(page));
    container.scrollTop = place * container.scrollHeight;
    this.pages.filter(({ near }) => near).forEach((page) => this.draw(page));
  }

  resize({ box, size }) {
    const scale = this.width / size.width;
    box.style.cssText = `width: ${this.width}px; height: ${size.height * scale}px; --total-scale-factor: ${scale * size.userUnit}`;
  }

  async draw(page) {
    const turn = (page.turn = {});
    page.task?.cancel();
    try {
      await this.part(page.number - 1);
      if (page.turn !== turn || !page.near) return;
      const { width, height } = page.size;
      const scale = Math.min((this.width / width) * Math.max(devicePixelRatio, 1.5), Math.sqrt(MOST_PIXELS / width / height));
      const viewport = page.source.getViewport({ scale });
      const canvas = element("canvas", { width: Math.floor(viewport.width), height: Math.floor(viewport.height) });
      page.task = page.source.render({ canvas, viewport });
      await page.task.promise;
      page.box.querySelector("canvas")?.remove();
      page.box.prepend(canvas);
    } catch (error) {
      if (error.name !== "RenderingCancelledException") page.box.dataset.failure = "This page cannot be shown.";
    }
  }

  content(page) {
    return (page.content ??= this.pdf.getPage(page.number).then((source) => (page.source = source).getTextContent()));
  }

  texts() {
    const textOf = ({ items }) => items.map(({ str, hasEOL }) => str + (hasEOL ? "\n" : "")).join("");
    return Promise.all(this.pages.map((page) => this.content(page).then(textOf, () => "")));
  }

  /** The element with a page's text, if it is drawn. */
  shown(at) {
    return this.pages[at]?.layer;
  }

  part(at) {
    const page = this.pages[at];
    page.part ??= this.content(page).then(async (textContentSource) => {
      const container = element("div", { class: "textLayer" });
      page.size = page.source.getViewport({ scale: 1 });
      this.resize(page);
      const viewport = page.source.getViewport({ scale: this.width / page.size.width });
      await new TextLayer({ textContentSource, container, viewport }).render();
      container.append(element("div", { class: "cover" }));
      page.box.append((page.layer = container));
      this.drawn();
      return container;
    });
    return page.part;
  }
}
