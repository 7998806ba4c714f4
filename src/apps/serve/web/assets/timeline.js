import { h, linkOrText } from "./dom.js";
import { formatCount, formatDate } from "./format.js";

/** How much of a date names a bar of each unit. */
const SIGNIFICANT = new Map([["day", 10], ["month", 7]]);
const MOST_TICKS = 9;
const PIXELS_FOR_A_TICK = 120;

/**
 * @param {Bar} bar
 * @param {string} unit
 */
function nameBar(bar, unit) {
  const size = bar.stray ? 10 : SIGNIFICANT.get(unit) || 4;
  return [...new Set([bar.first, bar.last].map((day) => formatDate(day.slice(0, size))))].join(" – ");
}

/**
 * One stop for the tab key, with arrows between the bars, and dragging for a range.
 * @param {HTMLElement[]} columns
 * @param {(first: number, last: number) => string} linkToBars
 */
function makeChoosable(columns, linkToBars) {
  let pressed = -1;
  /** @param {number} at */
  const showRange = (at) => columns.forEach((column, each) => {
    const isWithin = pressed >= 0 && each >= Math.min(pressed, at) && each <= Math.max(pressed, at);
    column.classList.toggle("chosen", isWithin);
  });
  columns.forEach((column, at) => {
    column.tabIndex = at === 0 ? 0 : -1;
    column.onkeydown = (event) => {
      const next = columns[at + Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft")];
      if (next) next.focus();
    };
    column.onpointerdown = () => showRange((pressed = at));
    column.onpointerenter = (event) => {
      if (!event.buttons) pressed = -1;
      showRange(at);
    };
    column.onpointerup = () => {
      if (pressed < 0 || pressed === at) return;
      column.setAttribute("href", linkToBars(Math.min(pressed, at), Math.max(pressed, at)));
      column.click();
    };
  });
}

/**
 * @param {Timeline} timeline
 * @param {(dates: string) => string} [linkTo] The search for a value of the `date` filter.
 */
export function timelineChart({ bars, unit, undated }, linkTo) {
  const highest = Math.max(...bars.map((bar) => bar.count));
  const usual = bars.length ? `By ${unit}${linkTo ? "; click or drag to narrow" : ""}` : "Nothing has a date";
  const caption = h("span", {}, usual);
  const ticks = Math.min(MOST_TICKS, Math.floor(innerWidth / PIXELS_FOR_A_TICK) || 1);
  const tickStep = Math.ceil(bars.length / ticks);
  /** @type {(first: number, last: number) => string} */
  const linkToBars = (first, last) => (linkTo ? linkTo(`${bars[first].first}..${bars[last].last}`) : "");

  const columns = bars.map((bar, at) => {
    const label = `${nameBar(bar, unit)}: ${formatCount(bar.count, "item")}`;
    const describe = () => (caption.textContent = label);
    const height = bar.count ? `max(2px, ${(100 * bar.count) / highest}%)` : "0";
    const hasTick = bar.stray ? tickStep <= 2 : at % tickStep === Math.floor(tickStep / 2);
    const tick = bar.stray ? ["Later", "Earlier"][Number(at === 0)] : nameBar(bar, unit);
    return linkOrText(linkToBars(at, at), {
      class: bar.stray ? "stray" : "", "aria-label": label, role: !linkTo && "img", draggable: "false",
      onmouseenter: describe, onfocus: describe,
    }, h("i", { style: { height } }), hasTick && h("small", {}, tick));
  });
  if (linkTo) makeChoosable(columns, linkToBars);
  return h("figure", { class: "timeline", onmouseleave: () => (caption.textContent = usual) },
    h("figcaption", {}, caption,
      undated > 0 && linkOrText(linkTo && linkTo("none"), {}, `${formatCount(undated)} without a date`)),
    bars.length > 0 && h("div", { class: "bars" }, columns));
}
