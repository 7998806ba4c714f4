import { call, get, query, repeat } from "./api.js";
import { badge, card, fill, h, notice } from "./dom.js";
import { formatCount, formatTime } from "./format.js";
import { progressView } from "./progress.js";
import { sourcePicker } from "./source_picker.js";
import { pager } from "./summaries.js";

const PAGE_SIZE = 20;
const DOUBLE_CLICK_MILLISECONDS = 1000;

/**
 * Asks before a job takes files that the index has from their custodians.
 * @param {string} path
 * @param {string} custodian
 */
async function confirmCustodian(path, custodian) {
  if (!custodian) return true;
  /** @type {Sources} */
  const { custodians } = await get(`sources${query({ path, custodians: "true" })}`);
  const others = custodians.filter((each) => each !== custodian);
  return others.length === 0 || window.confirm(
    `Files in “${path}” are indexed with the custodian ${others.join(", ")}. Give them all to ${custodian}?`);
}

/**
 * @param {() => Promise<void>} refresh
 * @param {AbortSignal} signal
 */
function submissionCard(refresh, signal) {
  const problems = h("div");
  /** @type {(label: string, name: string, placeholder: string) => HTMLElement} */
  const field = (label, name, placeholder) => h("label", {}, label, h("input", { name, placeholder }));
  const path = field("File or folder", "path", "within the folder that jobs may read");
  const custodian = field("Custodian", "custodian", "optional");
  const which = Object.assign(field("Items to recognise", "query", "status:pending"), { hidden: true });
  const picker = sourcePicker(/** @type {HTMLInputElement} */ (path.lastChild), signal);
  const kind = h("select", {
    onchange: () => {
      path.hidden = custodian.hidden = picker.hidden = kind.value === "ocr";
      which.hidden = !path.hidden;
    },
  }, h("option", { value: "index" }, "Index"), h("option", { value: "ocr" }, "OCR"));

  let justSent = "";
  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    const value = (/** @type {string} */ name) => String(new FormData(form).get(name)).trim();
    const work = kind.value === "ocr" ? { query: value("query") || "status:pending" }
      : { paths: [value("path")], custodian: value("custodian") };
    const job = { kind: kind.value, ...work, tags: value("tags").split(/[\s,]+/).filter(Boolean) };
    const body = JSON.stringify(job);
    if (body === justSent) return;
    justSent = body;
    let isSent = false;
    try {
      if (kind.value === "ocr" || await confirmCustodian(value("path"), value("custodian")))
        isSent = (await call("jobs", { method: "POST", body })).ok;
      fill(problems);
    } catch (error) {
      fill(problems, notice(error));
    }
    setTimeout(() => (justSent = ""), isSent ? DOUBLE_CLICK_MILLISECONDS : 0);
    if (isSent) refresh().catch(console.warn);
  }
  const form = h("form", { class: "row-form job-form", onsubmit: submit }, h("label", {}, "Job", kind),
    path, custodian, which, field("Node tags", "tags", "optional"),
    h("button", { class: "primary" }, "Submit"));
  return card("New job", form, problems, picker);
}

/** @param {JobResult} result */
function resultLine(result) {
  const { files_read: read, files_unchanged: unchanged, files_unreadable: unreadable, items } = result;
  const files = [`Read ${formatCount(read, "file")}`, unchanged > 0 && `${formatCount(unchanged)} unchanged`,
    unreadable > 0 && `${formatCount(unreadable)} unreadable`];
  return h("div", { class: "result chips" },
    `${files.filter(Boolean).join(", ")}. The index then held ${formatCount(items, "item")}:`,
    Object.entries(result.statuses).map(([status, count]) =>
      h("a", { class: "chip", href: `/${query({ q: "*", status })}` }, status,
        h("b", {}, formatCount(count)))));
}

/** @param {Job} job */
function jobCard(job) {
  const problems = h("div");
  function cancel() {
    const question = "Cancel this job, and discard the work that it has done?";
    if (job.state === "running" && !window.confirm(question)) return;
    call(`jobs/${job.key}`, { method: "DELETE" }).catch((error) => fill(problems, notice(error)));
  }
  const isOpen = job.state === "queued" || job.state === "running";
  const facts = [formatTime(job.submitted), job.custodian, job.slurm_job && `Slurm job ${job.slurm_job}`,
    job.nodes.length > 0 && `on ${job.nodes.join(", ")}`];
  return h("section", { class: "card job" },
    h("header", {},
      h("h2", {}, job.kind === "ocr" ? `OCR of ${job.query}` : `Index ${job.paths.join(", ")}`),
      badge(job.cancelling ? "cancelling" : job.state),
      isOpen && !job.cancelling && h("button", { onclick: cancel }, "Cancel")),
    h("p", { class: "facts" }, facts.map((fact) => fact && h("span", {}, fact))),
    problems, job.error && notice(job.error), job.result && resultLine(job.result),
    h("div", { class: "live" }),
    !isOpen && job.log && h("details", {}, h("summary", {}, "Messages"), h("pre", {}, job.log)));
}

/** @type {Page} */
export async function jobsPage(params, signal) {
  const list = h("div", { class: "stack" });
  const asked = query({ start: params.get("start"), limit: PAGE_SIZE });
  let shown = "";
  async function refresh() {
    /** @type {{total: number, jobs: Job[]}} */
    const { total, jobs } = await get(`jobs${asked}`, signal);
    // While only progress changes, the buttons stay, and so does the focus.
    const outline = JSON.stringify(jobs.map((job) => ({ ...job, progress: null, log: null })));
    if (outline !== shown) fill(list, jobs.map(jobCard), pager(params, PAGE_SIZE, total));
    shown = outline;
    list.querySelectorAll(".live").forEach((live, at) => {
      const { state, progress } = jobs[at];
      fill(live, state === "running" && progress && progressView(progress));
    });
  }
  await refresh();
  repeat(refresh, 1, signal);
  const content = h("div", { class: "stack narrow" }, h("h1", {}, "Jobs"),
    submissionCard(refresh, signal), list);
  return { title: "Jobs", content };
}
