import { get, query } from "./api.js";
import { afterChanges } from "./changes.js";
import { fill, h, notice } from "./dom.js";
import { formatCount, formatDate, formatField, formatLanguage, formatType } from "./format.js";
import { icon } from "./icons.js";
import { keepingFocus } from "./navigation.js";
import { reviseSearch } from "./query_box.js";

/** @type {FacetName[]} */
const FACETS = ["tag", "custodian", "type", "status", "correspondent"];
const FILTERS = ["familydate", "date", "folder", "reason", "has", ...FACETS];
/** How long a list grows with each click. The last is the server's limit. */
const LENGTHS = [6, 50, 500];

// The filters outlast each search, so that they keep the focus and stay as they were opened.
const lists = h("div", { class: "lists" });
const dates = h("div");
const panel = h("details", { class: "facets", open: matchMedia("(min-width: 821px)").matches },
  h("summary", {}, "Filters"), dates, lists);
/** @type {Map<string, number>} */
const lengths = new Map();
/** @type {Map<string, boolean>} */
const openFolders = new Map();
/** @type {Set<string>} */
const openFields = new Set();
/** @type {string | null} */
let countedQuery = null;

matchMedia("(min-width: 821px)").addEventListener("change", ({ matches }) => (panel.open = matches));

/**
 * The parameters that decide which items are hits.
 * @param {URLSearchParams} params
 */
export function selectionIn(params) {
  const names = ["q", "syntax", "unique", "yes", "no", ...FILTERS];
  return new URLSearchParams([...params].filter(([name]) => names.includes(name)));
}

/** @param {string} range */
function nameDates(range) {
  if (range === "none") return "No date";
  const ends = range.split("..").map((end) => (/^\d{4}(-\d\d){0,2}$/.test(end) ? formatDate(end) : end));
  if (ends.includes("")) return ends[0] ? `From ${ends[0]}` : `Until ${ends[1]}`;
  return [...new Set(ends)].join(" – ");
}

/**
 * @param {string} filter
 * @param {string} value
 */
function nameValue(filter, value) {
  if (filter === "type") return formatType(value);
  if (filter === "status") return value === "ok" ? "OK" : formatField(value);
  if (filter === "language") return formatLanguage(value);
  return value || `No ${filter}`;
}

/**
 * @param {string} filter
 * @param {string} value
 */
function nameChoice(filter, value) {
  if (filter === "familydate") return nameDates(value);
  if (filter === "date") return `Own date: ${nameDates(value)}`;
  if (filter !== "has") return nameValue(filter, value);
  const [field, ...rest] = value.split(":");
  return `${formatField(field)}: ${nameValue(field, rest.join(":"))}`;
}

/**
 * @param {URLSearchParams} params
 * @param {string} filter
 * @param {string} value
 */
function choicesBut(params, filter, value) {
  return params.getAll(filter).filter((each) => each !== value);
}

/**
 * @param {string} filter
 * @param {string} value
 * @param {string} name
 * @param {number} count
 */
function choice(filter, value, name, count) {
  const asked = () => new URLSearchParams(location.search);
  function onchange() {
    const others = choicesBut(asked(), filter, value);
    reviseSearch({ [filter]: box.checked ? [...others, value] : others });
  }
  const checked = asked().getAll(filter).includes(value);
  const box = h("input", { type: "checkbox", checked, "data-key": `${filter}=${value}`, onchange });
  return h("label", { title: value }, box, h("span", {}, name), h("small", {}, formatCount(count)));
}

/** Makes the lists of one answer. */
class Lists {
  /**
   * @param {Facets} facets
   * @param {URLSearchParams} params
   * @param {() => void} recount
   */
  constructor(facets, params, recount) {
    this.facets = facets;
    this.params = params;
    this.recount = recount;
  }

  /**
   * @template {Counted} Value
   * @param {string} key Tells the list from others.
   * @param {Listing<Value>} listing
   * @param {(value: string) => boolean} isNeeded
   * @returns {[Value[], Child]} The values to show, and the way to more.
   */
  shorten(key, { values, distinct }, isNeeded) {
    const length = lengths.get(key) || LENGTHS[0];
    const shown = values.filter(({ value }, at) => at < length || isNeeded(value));
    const longer = LENGTHS[LENGTHS.indexOf(length) + 1];
    const rest = formatCount(distinct - shown.length);
    const onclick = () => {
      lengths.set(key, longer);
      this.recount();
    };
    return [shown, distinct > shown.length && (longer
      ? h("button", { class: "more", "data-key": `more ${key}`, onclick }, `${rest} more`)
      : h("p", { class: "caption" }, `Narrow the search to see the other ${rest}.`))];
  }

  /** @param {FacetName} facet */
  facet(facet) {
    const [values, more] = this.shorten(facet, this.facets[facet],
      (value) => this.params.getAll(facet).includes(value));
    return values.length > 0 && h("fieldset", { name: facet }, h("legend", {}, formatField(facet)),
      values.map(({ value, count }) => choice(facet, value, nameValue(facet, value), count)), more);
  }

  /**
   * @param {string} parent
   * @returns {Child}
   */
  folders(parent) {
    const listing = this.facets.folders.find(({ folder }) => folder === parent);
    if (!listing || openFolders.get(parent) === false) return null;
    const [values, more] = this.shorten(`folder ${parent}`, listing,
      (value) => this.params.getAll("folder").some((chosen) => `${chosen}/`.startsWith(`${value}/`)));
    values.sort((a, b) => a.value.localeCompare(b.value, "en", { numeric: true }));
    const rows = values.map((each) => {
      const name = each.value.slice(each.value.lastIndexOf("/") + 1);
      const inner = each.has_folders && this.folders(each.value);
      const onclick = () => {
        openFolders.set(each.value, !inner);
        this.recount();
      };
      const opener = h("button", {
        class: "more opener", "aria-label": `Folders in ${name}`, "aria-expanded": String(Boolean(inner)),
        "data-key": `open ${each.value}`, onclick,
      }, icon(inner ? "down" : "right"));
      const box = choice("folder", each.value, name, each.count);
      return h("li", {}, h("div", {}, each.has_folders && opener, box), inner);
    });
    return rows.length > 0 && [h("ul", { class: "folders" }, rows), more];
  }

  /**
   * @param {string} field
   * @param {Listing<Counted> | null} listing Null until the field is opened.
   */
  field(field, listing) {
    if (!listing) {
      const onclick = () => {
        openFields.add(field);
        this.recount();
      };
      return h("fieldset", { name: `has ${field}` }, h("legend", {}, formatField(field)),
        h("button", { class: "more", "data-key": `more has ${field}`, onclick }, "Show values"));
    }
    const [values, more] = this.shorten(`has ${field}`, listing,
      (value) => this.params.getAll("has").includes(`${field}:${value}`));
    return h("fieldset", { name: `has ${field}` }, h("legend", {}, formatField(field)),
      values.map(({ value, label, count }) =>
        choice("has", `${field}:${value}`, label ? `${value}: ${label}` : nameValue(field, value), count)),
      more, values.length === 0 && h("p", { class: "caption" }, "No hit has a value."));
  }

  all() {
    const tree = this.folders("");
    const [tags, custodians, ...others] = FACETS.map((facet) => this.facet(facet));
    const folders = tree && h("fieldset", { name: "folder" }, h("legend", {}, "Folder"), tree);
    return [tags, custodians, folders, others,
      Object.entries(this.facets.fields).map(([field, listing]) => this.field(field, listing))];
  }
}

/** @param {URLSearchParams} params */
function dateForm(params) {
  const range = params.get("familydate") || "";
  const ends = range === "none" ? [""] : range.split("..");
  const [from, to] = [["From", ends[0]], ["To", ends[ends.length - 1]]].map(([name, value]) =>
    h("input", { name, value, "data-key": name, "aria-label": name, placeholder: name,
      autocomplete: "off" }));
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const typed = `${from.value.trim()}..${to.value.trim()}`;
    reviseSearch({ familydate: typed === ".." ? null : typed });
  }
  return h("form", { onsubmit }, h("fieldset", { name: "dates" }, h("legend", {}, "Family’s date"),
    h("div", { class: "dates" }, from, to, h("button", {}, "Set"))));
}

/**
 * The filters of a search. Their counts fill in when they come, and again after a change of tags.
 * @param {URLSearchParams} params
 * @param {(timeline: Timeline) => void} showTimeline
 * @param {AbortSignal} signal
 */
export function filterPanel(params, showTimeline, signal) {
  let requests = 0;
  async function count() {
    const request = (requests += 1);
    const open = [...openFolders].filter(([, isOpen]) => isOpen).map(([folder]) => folder);
    const limit = Math.max(LENGTHS[0], ...lengths.values());
    const asked = query({ limit, open, field: [...openFields], timeline: "familydate" }, selectionIn(params));
    lists.setAttribute("aria-busy", "true");
    /** @type {Facets | Error} */
    const facets = await get(`facets${asked}`, signal).catch((error) => error);
    if (signal.aborted || request !== requests) return;
    lists.removeAttribute("aria-busy");
    if (facets instanceof Error) {
      // A field that takes too long must not spoil the next search too.
      openFields.clear();
      return fill(lists, notice(facets));
    }
    countedQuery = params.get("q");
    keepingFocus(lists, () => fill(lists, new Lists(facets, params, count).all()));
    showTimeline(facets.timeline);
  }
  if (countedQuery !== params.get("q")) lengths.clear();
  afterChanges(count, signal);
  const counting = count();
  /** The panel leaves the old page only when the new one is ready. */
  const take = () => {
    if (countedQuery !== params.get("q") && lists.hasAttribute("aria-busy")) fill(lists);
    fill(dates, dateForm(params));
    return panel;
  };
  return { take, counting };
}

/** @param {URLSearchParams} params */
export function filterChips(params) {
  return FILTERS.flatMap((filter) => params.getAll(filter).map((value) =>
    h("a", {
      class: "chip", title: "Remove this filter",
      href: `/${query({ [filter]: choicesBut(params, filter, value), start: null }, params)}`,
    }, nameChoice(filter, value), icon("close"))));
}
