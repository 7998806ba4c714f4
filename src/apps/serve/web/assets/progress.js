import { h, meter, notice } from "./dom.js";
import { formatCount, formatDuration, formatField, formatSize, formatTime } from "./format.js";

const MOST_RANKS_LISTED = 16;

/** @param {Rank} rank */
const busyPercent = (rank) => `${Math.round(rank.busy * 100)}%`;

/** @param {Rank[]} ranks */
function rankTable(ranks) {
  const headings = ["Rank", "Node", "Busy", "Doing"].map((name) =>
    h("th", { scope: "col", colspan: name === "Busy" && 2 }, name));
  const rows = ranks.map((rank) => h("tr", {},
    h("td", {}, String(rank.rank)), h("td", {}, rank.node), h("td", {}, meter(rank.busy)),
    h("td", {}, busyPercent(rank)),
    h("td", { title: rank.source }, rank.activity, " ", h("span", { class: "faint" }, rank.source))));
  return h("table", { class: "ranks" }, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows));
}

/** @param {Rank[]} ranks */
function rankGrid(ranks) {
  const cells = ranks.map((rank) => h("i", {
    style: { opacity: 0.15 + 0.85 * rank.busy },
    title: `Rank ${rank.rank} on ${rank.node}: ${busyPercent(rank)} busy\n${rank.source || rank.activity}`,
  }));
  const note = `${formatCount(ranks.length, "rank")}; the stronger the colour, the busier`;
  return [h("p", { class: "caption" }, note), h("div", { class: "rank-grid" }, cells)];
}

/**
 * @param {Progress} job One that is running.
 * @returns {Child}
 */
export function progressView(job) {
  const [done, known] = [job.bytes_done || 0, job.bytes_known || 0];
  const facts = [
    known > 0 && `${formatSize(done)} of ${formatSize(known)}`,
    job.files_known && `${formatCount(job.files_done || 0)} of ${formatCount(job.files_known, "file")}`,
    job.items_done && formatCount(job.items_done, "item"),
    job.bytes_per_second && `${formatSize(job.bytes_per_second)}/s`,
    job.seconds_left && `about ${formatDuration(job.seconds_left)} left`,
  ];
  return h("div", { class: "progress" },
    h("p", {}, h("b", {}, formatField(job.phase)),
      h("span", { class: "faint" }, facts.filter(Boolean).join(" · "))),
    meter(known && done / known),
    job.ranks.length > MOST_RANKS_LISTED ? rankGrid(job.ranks) : rankTable(job.ranks));
}

/** @param {Progress} job One that has ended without finishing. */
export function unfinishedNotice(job) {
  if (job.state === "cancelled")
    return notice(`The job of ${formatTime(job.started)} was cancelled, and its work was discarded.`);
  const ending = job.error ? `failed: ${job.error}` : "stopped before it had finished";
  return notice(`The job of ${formatTime(job.started)} ${ending}. Run it again to go on.`);
}
