// The stopping rule reads every decision, so the paper does not wait for it.
import { fetched, swap } from "./workbench.js";

const advice = document.getElementById("advice");
if (advice) fetched(advice.dataset.from).then((page) => swap(page.getElementById("advice")), () => {});
