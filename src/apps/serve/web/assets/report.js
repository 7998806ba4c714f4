import { fill, h, notice } from "./dom.js";
import { formatTime } from "./format.js";
import { overviewContent } from "./overview.js";

/** @type {Overview} */
const report = JSON.parse(/** @type {HTMLScriptElement} */ (document.getElementById("overview")).text);
document.title = `${report.name} · Windrow report`;
fill(/** @type {HTMLElement} */ (document.querySelector("main")), h("div", { class: "stack" },
  h("div", {}, h("h1", {}, report.name),
    h("p", { class: "faint" }, `Windrow report, ${formatTime(report.made)}`)),
  report.warnings.map(notice), overviewContent(report)));
