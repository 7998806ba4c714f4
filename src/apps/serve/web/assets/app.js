import { addressesPage } from "./addresses.js";
import { ApiError, acceptToken, get, repeat } from "./api.js";
import { fill, h, notice } from "./dom.js";
import { itemPage } from "./item.js";
import { jobsPage } from "./jobs.js";
import { go, moveFocus, onKeys } from "./navigation.js";
import { overviewPage } from "./overview_page.js";
import { typedQuery } from "./query_box.js";
import { searchPage } from "./search.js";

/** @type {Record<string, Page>} */
const PAGES = {
  "": searchPage, item: itemPage, addresses: addressesPage, overview: overviewPage, jobs: jobsPage,
};

const header = /** @type {HTMLElement} */ (document.querySelector("header"));
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const working = h("a", { class: "working", href: "/overview", hidden: true }, "A job is running");
const outage = h("div", { class: "outage" });
const section = () => location.pathname.split("/")[1];
let leaving = new AbortController();
let indexName = "Windrow";

function markCurrentTab() {
  for (const tab of header.querySelectorAll("nav a")) {
    const isCurrent = tab.getAttribute("href") === `/${section().replace("item", "")}`;
    tab.setAttribute("aria-current", isCurrent ? "page" : "false");
  }
}

/** @param {Status} status */
function showWork(status) {
  working.hidden = !status.job || status.job.state !== "running";
}

/** @param {Status} status */
function showHeader(status) {
  /** @type {(href: string, name: string) => Node} */
  const tab = (href, name) => h("a", { href }, name);
  indexName = status.name;
  fill(header,
    h("a", { class: "brand", href: "/" }, h("img", { src: "/assets/logo.svg", alt: "" }), "Windrow"),
    h("nav", {}, tab("/", "Search"), tab("/addresses", "Addresses"), tab("/overview", "Overview"),
      status.runner && tab("/jobs", "Jobs")),
    working, h("span", { class: "index-name" }, status.name));
  showWork(status);
}

/** @param {unknown} error */
function failurePage(error) {
  const isLocked = error instanceof ApiError && error.status === 401;
  const title = isLocked ? "This index is private" : "That did not work";
  const advice = isLocked ? h("p", {}, "Open the link that the server printed at its start.") : notice(error);
  return { title, content: h("div", { class: "empty" }, h("h1", {}, title), advice) };
}

/** The old page stays until the new one is ready, and the control in use keeps the focus and its text. */
async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  main.setAttribute("aria-busy", "true");
  const typedBefore = typedQuery();
  const page = await PAGES[section()](new URLSearchParams(location.search), signal).catch(failurePage);
  if (signal.aborted) return;

  const inUse = document.activeElement && document.activeElement.getAttribute("data-key");
  document.title = `${page.title} · ${indexName}`;
  const typed = typedQuery();
  fill(main, page.content);
  const box = main.querySelector("input[name=q]");
  if (box instanceof HTMLInputElement && typed !== null && typed !== typedBefore) {
    box.value = typed;
    box.setAttribute("data-first", "");
  }
  main.removeAttribute("aria-busy");
  markCurrentTab();
  const successor = inUse && main.querySelector(`[data-key="${CSS.escape(inUse)}"]`);
  const focused = /** @type {HTMLElement} */ (successor || main.querySelector("[data-first]") || main);
  focused.focus({ preventScroll: true });
  scrollTo(0, history.state ? history.state.scroll : 0);
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element && event.target.closest("a[href]:not([download])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(/** @type {HTMLAnchorElement} */ (link).href);
}

/** @param {Event} event Its detail says why a refresh failed, or is empty. */
function showOutage(event) {
  const problem = /** @type {CustomEvent<string>} */ (event).detail;
  if (Boolean(problem) === document.body.classList.contains("out-of-date")) return;
  document.body.classList.toggle("out-of-date");
  fill(outage, problem && notice(`This page is out of date. ${problem}`));
}

header.after(outage);
addEventListener("refreshed", showOutage);
history.scrollRestoration = "manual";
addEventListener("popstate", show);
addEventListener("click", followLink);
onKeys({ "/": () => (main.querySelector(".field input") ? moveFocus(".field input", 0) : go("/")) });

acceptToken().then(() => get("status")).then((status) => {
  showHeader(status);
  if (status.items === undefined && !section()) history.replaceState(null, "", "/overview");
  repeat(async () => showWork(await get("status")), 5);
  return show();
}, (error) => fill(main, failurePage(error).content));
