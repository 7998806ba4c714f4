// Lays stored text out: sheets as tables, chats as conversations, and hidden or deleted text apart.

import { h } from "./dom.js";
import { formatField, formatTime } from "./format.js";

/**
 * Text that is all one hit or none, and all in one mark or none. A hit may fall into several runs.
 * @typedef {{text: string, hit?: number, mark?: {kind: string}}} Run
 * @typedef {{runs: Run[], namesSheet: boolean}} Line
 */

const DIVIDERS = /(⟦(?:hidden|deleted|sheet): |⟧|\n)/;
/** An edit, a reaction, or an attachment or other named value. */
const CHAT_NOTE = /^ {4}(edited by |\S+ \(\d*\)|[\w -]+: )/;
/** In a larger table, the empty cells at the end of a row are one. */
const MOST_CELLS = 30000;
const SPEAKER_STYLES = 4;

/**
 * @param {Passage} passage
 * @param {() => number} nextHit
 */
function readLines({ pieces, within }, nextHit) {
  /** @type {Line[]} */
  const lines = [{ runs: [], namesSheet: false }];
  let open = within.filter((kind) => kind !== "sheet").map((kind) => ({ kind }));
  pieces.forEach((piece, number) => {
    const hit = number % 2 ? nextHit() : undefined;
    piece.split(DIVIDERS).forEach((text, at) => {
      const line = lines[lines.length - 1];
      const isDivider = at % 2 === 1;
      if (text === "\n") {
        lines.push({ runs: [], namesSheet: false });
        open = [];
      } else if (isDivider && text !== "⟧") {
        open.push({ kind: text.slice(1, -2) });
        if (text === "⟦sheet: ") line.namesSheet = true;
      } else if (isDivider && open.length > 0) {
        open.pop();
      } else if (text) {
        line.runs.push({ text, hit, mark: open.find(({ kind }) => kind !== "sheet") });
      }
    });
  });
  return lines;
}

/** @param {Run[]} runs */
const textOf = (runs) => runs.map((run) => run.text).join("");

/**
 * @param {Run[]} runs
 * @param {number} begin
 * @param {number} [end]
 */
function slice(runs, begin, end = Infinity) {
  let after = 0;
  return runs.map((run) => {
    const start = (after += run.text.length) - run.text.length;
    return { ...run, text: run.text.slice(Math.max(begin - start, 0), Math.max(end - start, 0)) };
  }).filter((run) => run.text);
}

/** @param {Run[]} runs */
function inline(runs) {
  /** @type {{mark: Run["mark"], content: Child[]}[]} */
  const stretches = [];
  for (const { text, hit, mark } of runs) {
    if (stretches.length === 0 || stretches[stretches.length - 1].mark !== mark)
      stretches.push({ mark, content: [] });
    const { content } = stretches[stretches.length - 1];
    content.push(hit === undefined ? text : h("mark", { "data-hit": hit }, text));
  }
  return stretches.map(({ mark, content }) => (!mark ? content
    : h("span", { class: `apart ${mark.kind}-text` }, h("small", {}, `${mark.kind} `),
      h(mark.kind === "deleted" ? "del" : "span", {}, content))));
}

/** @param {Line[]} lines */
const joined = (lines) => lines.map(({ runs }, at) => [at > 0 && "\n", inline(runs)]);

/**
 * @param {number} column From 0.
 * @returns {string}
 */
function columnName(column) {
  const letter = String.fromCharCode(65 + column % 26);
  return column < 26 ? letter : columnName(Math.floor(column / 26) - 1) + letter;
}

/** @param {Line} line */
function cellsOf(line) {
  /** @type {Run[][]} */
  const cells = [[]];
  for (const run of line.runs) {
    run.text.split("\t").forEach((text, at) => {
      if (at > 0) cells.push([]);
      if (text) cells[cells.length - 1].push({ ...run, text });
    });
  }
  return cells;
}

/**
 * The rows have no numbers, as the stored text makes one row of many empty ones.
 * @param {Line[]} lines The first may name the sheet.
 */
function table(lines) {
  const name = lines[0].namesSheet ? lines[0].runs : null;
  const rows = lines.slice(name ? 1 : 0).map(cellsOf);
  const width = rows.reduce((most, cells) => Math.max(most, cells.length), 0);
  const headings = Array.from({ length: width }, (_, at) => h("th", { scope: "col" }, columnName(at)));
  /** @param {Run[]} runs */
  const cell = (runs) =>
    h("td", { class: /^[-+(]?[\d.,]+[%)]?$/.test(textOf(runs)) && "number" }, inline(runs));
  /** @param {number} count */
  const emptyCells = (count) => (rows.length * width > MOST_CELLS ? count > 0 && h("td", { colspan: count })
    : Array.from({ length: count }, () => h("td")));
  return h("div", { class: "sheet" }, h("h2", { dir: "auto" }, name ? inline(name) : "Continued"),
    width > 0 && h("div", { tabindex: 0 }, h("table", {}, h("thead", {}, h("tr", {}, headings)),
      h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map(cell), emptyCells(width - cells.length)))))));
}

/**
 * @param {Line[]} lines
 * @param {boolean} startsInSheet
 */
function proseAndSheets(lines, startsInSheet) {
  const blocks = [{ isSheet: startsInSheet, lines: /** @type {Line[]} */ ([]) }];
  for (const line of lines) {
    if (line.namesSheet) blocks.push({ isSheet: true, lines: [] });
    const block = blocks[blocks.length - 1];
    const endsSheet = block.isSheet && !line.namesSheet && line.runs.length === 0;
    if (endsSheet) blocks.push({ isSheet: false, lines: [] });
    else block.lines.push(line);
  }
  return blocks.filter((block) => block.lines.some((line) => line.namesSheet || textOf(line.runs).trim()))
    .map((block) => (block.isSheet ? table(block.lines) : h("div", { class: "body" }, joined(block.lines))));
}

/**
 * A message starts with its time, its speaker or both. The indented lines below it are its reactions, edits
 * and attachments.
 * @param {Line[]} lines
 * @param {string[]} speakers
 */
function conversation(lines, speakers) {
  const longestFirst = [...speakers].sort((a, b) => b.length - a.length);
  /** @type {{time: Run[], name: Run[], said: Line[], notes: Run[][]}[]} */
  const messages = [];
  for (const { runs } of lines) {
    const text = textOf(runs);
    const afterTime = /^\[\d\d:\d\d\] /.test(text) ? "[00:00] ".length : 0;
    const last = messages[messages.length - 1];
    const speaker = (afterTime || !last || last.time.length === 0)
      && longestFirst.find((name) => text.startsWith(`${name}: `, afterTime));
    const afterName = afterTime + (speaker ? speaker.length : 0);
    if (afterTime || speaker || !last) {
      const said = [{ runs: slice(runs, speaker ? afterName + 2 : afterTime), namesSheet: false }];
      const [time, name] = [slice(runs, 1, afterTime - 2), slice(runs, afterTime, afterName)];
      messages.push({ time, name, said, notes: [] });
    } else if (CHAT_NOTE.test(text)) {
      last.notes.push(slice(runs, 4));
    } else if (text) {
      if (last.notes.length > 0) last.notes.push(runs);
      else last.said.push({ runs, namesSheet: false });
    }
  }
  return h("ol", { class: "conversation" }, messages.map(({ time, name, said, notes }) => {
    const style = name.length > 0 ? `speaker${speakers.indexOf(textOf(name)) % SPEAKER_STYLES}` : "event";
    const isDeleted = /^(\(reply\) )?\(deleted\) /.test(textOf(said[0].runs));
    return h("li", { class: style },
      h("p", {}, h("b", { dir: "auto" }, inline(name)), h("small", {}, inline(time))),
      h("div", { class: isDeleted ? "body deleted-text" : "body" }, joined(said)),
      notes.map((note) => h("small", { dir: "auto" }, inline(note))));
  }));
}

/**
 * Headings as a mail program shows them, with the values of a field together, and then the body. Each `mark`
 * has the number of its hit on this page in `data-hit`.
 * @param {Passage[]} passages
 * @param {string[] | null} speakers Those who wrote, if the item is a day of a chat.
 */
export function layOut(passages, speakers) {
  let hits = 0;
  /** @type {Map<string, Child[]>} */
  const headings = new Map();
  const bodies = [];
  // The headings' hits are numbered first, as they show first.
  for (const passage of passages.filter(({ field }) => field !== "body")) {
    const { field, pieces } = passage;
    const values = headings.get(field) || [];
    const content = joined(readLines(passage, () => hits++));
    values.push(values.length > 0 && ", ", field === "date" ? formatTime(pieces.join("")) : content);
    headings.set(field, values);
  }
  for (const passage of passages.filter(({ field, pieces }) => field === "body" && pieces.join("").trim())) {
    const lines = readLines(passage, () => hits++);
    bodies.push(speakers ? conversation(lines, speakers)
      : proseAndSheets(lines, passage.within.includes("sheet")));
  }
  return [
    headings.size > 0 && h("dl", { class: "headings" }, [...headings].map(([field, values]) =>
      [h("dt", {}, formatField(field)), h("dd", { dir: "auto" }, values)])),
    bodies,
    headings.size + bodies.length === 0 && h("p", { class: "empty" }, "There is no text here."),
  ];
}
