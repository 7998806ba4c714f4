import { h, linkOrText } from "./dom.js";
import { formatCount } from "./format.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const MAP_WIDTH = 1100;
const MAP_HEIGHT = 380;
const SHADES = 5;

/**
 * Lays areas out in strips along the shorter side, each as long as makes its boxes squarest.
 * @param {number[]} areas Largest first, and as large together as the space.
 * @param {Box} space
 * @returns {Box[]}
 */
function squarify(areas, space) {
  if (areas.length === 0) return [];
  const side = Math.min(space.width, space.height);
  /** @param {number} count */
  const thicknessOf = (count) => areas.slice(0, count).reduce((a, b) => a + b) / side;
  /** @param {number} count */
  const worstShape = (count) =>
    Math.max(areas[0] / thicknessOf(count) ** 2, thicknessOf(count) ** 2 / areas[count - 1]);
  let count = 1;
  while (count < areas.length && worstShape(count + 1) <= worstShape(count)) count += 1;

  const thickness = thicknessOf(count);
  const isUpright = space.width >= space.height;
  let along = 0;
  const strip = areas.slice(0, count).map((area) => {
    const [start, length] = [along, area / thickness];
    along += length;
    return isUpright ? { x: space.x, y: space.y + start, width: thickness, height: length }
      : { x: space.x + start, y: space.y, width: length, height: thickness };
  });
  const rest = isUpright ? { ...space, x: space.x + thickness, width: space.width - thickness }
    : { ...space, y: space.y + thickness, height: space.height - thickness };
  return [...strip, ...squarify(areas.slice(count), rest)];
}

/**
 * @param {Counted[]} values Largest first.
 * @param {(value: string) => string} [linkTo]
 */
export function treemap(values, linkTo) {
  const total = values.reduce((sum, each) => sum + each.count, 0);
  const areas = values.map((each) => (each.count / total) * MAP_WIDTH * MAP_HEIGHT);
  /** @type {(part: number, whole: number) => string} */
  const percent = (part, whole) => `${(100 * part) / whole}%`;
  const tiles = squarify(areas, { x: 0, y: 0, width: MAP_WIDTH, height: MAP_HEIGHT }).map((box, at) => {
    const { value, count } = values[at];
    const style = {
      left: percent(box.x, MAP_WIDTH), width: percent(box.width, MAP_WIDTH),
      top: percent(box.y, MAP_HEIGHT), height: percent(box.height, MAP_HEIGHT),
    };
    const shade = Math.min(Math.floor(Math.log2(values[0].count / count)), SHADES - 1);
    const title = `${value}: ${formatCount(count)}`;
    return linkOrText(linkTo && linkTo(value), { class: `shade${shade}`, style, title },
      box.width > 50 && box.height > 24 && h("b", {}, value),
      box.width > 50 && box.height > 44 && h("small", {}, formatCount(count)));
  });
  return h("div", { class: "treemap", style: { aspectRatio: `${MAP_WIDTH} / ${MAP_HEIGHT}` } }, tiles);
}
