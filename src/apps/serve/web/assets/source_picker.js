import { get, query } from "./api.js";
import { fill, h, notice } from "./dom.js";
import { formatCount } from "./format.js";
import { icon } from "./icons.js";
import { keepingFocus } from "./navigation.js";

/**
 * The files and folders that jobs may read. Choosing one puts its path into the input, and opens a folder.
 * @param {HTMLInputElement} input
 * @param {AbortSignal} signal
 */
export function sourcePicker(input, signal) {
  const picker = h("div", { class: "sources" });

  /** @param {string[]} names The way down from the top. */
  async function open(names) {
    /** @type {Sources} */
    const { path, total, entries } = await get(`sources${query({ path: names.join("/") })}`, signal);
    /** @type {(way: string[], isFolder: boolean, key: string, ...content: Child[]) => Node} */
    const button = (way, isFolder, key, ...content) => h("button", {
      class: "more", "data-key": key, onclick: () => {
        input.value = way.join("/") || ".";
        if (isFolder) open(way).catch((error) => picker.append(notice(error)));
      },
    }, content);
    keepingFocus(picker, () => fill(picker,
      h("p", { class: "caption" }, names.length > 0 ? "In " : "Jobs may read all in ", h("code", {}, path)),
      h("div", { class: "entries" },
        names.length > 0 && button(names.slice(0, -1), true, "up", icon("up"), "Up"),
        entries.map(({ name, is_folder: isFolder }) =>
          button([...names, name], isFolder, `entry ${name}`, icon(isFolder ? "container" : "other"), name))),
      total > entries.length &&
        h("p", { class: "caption" },
          `Type the name of any of the other ${formatCount(total - entries.length)}.`)));
  }

  open([]).catch((error) => fill(picker, notice(error)));
  return picker;
}
