import { get, pause, query, repeat } from "./api.js";
import { card, fill, h, notice } from "./dom.js";
import { overviewContent } from "./overview.js";
import { progressView, unfinishedNotice } from "./progress.js";

/** @type {import("./overview.js").Links} */
const LINKS = {
  search: (filters) => `/${query({ q: "*", ...filters })}`,
  item: (id) => `/item/${id}`,
  domain: (domain) => `/addresses${query({ pattern: `@${domain}` })}`,
};

/** @type {Page} */
export async function overviewPage(_, signal) {
  const live = h("div", { class: "stack" });
  const holdings = h("div", { class: "stack" });
  /** @type {number | null | undefined} */
  let shownGeneration = null;

  /** @param {Status} status */
  async function showHoldings({ generation }) {
    if (generation === shownGeneration) return;
    shownGeneration = generation;
    if (generation === undefined) {
      fill(holdings, h("p", { class: "empty" }, "This fills in when the first job has finished."));
    } else {
      if (!holdings.firstChild) fill(holdings, h("p", { class: "empty" }, "Counting…"));
      fill(holdings, await get("overview", signal).then((found) => overviewContent(found, LINKS), (error) => {
        shownGeneration = null;
        return notice(error);
      }));
    }
  }

  async function refresh() {
    /** @type {Status} */
    const status = await get("status", signal);
    const { job, warnings } = status;
    fill(live, warnings.map(notice), job && job.state === "running"
      ? card("A job is running", progressView(job))
      : job && job.state !== "done" && unfinishedNotice(job));
    // Counting a large index takes a while, and must not hold the progress up.
    await Promise.race([showHoldings(status), pause(300)]);
  }

  await refresh();
  repeat(refresh, 1, signal);
  const content = h("div", { class: "stack" }, h("h1", {}, "Overview"), live, holdings);
  return { title: "Overview", content };
}
