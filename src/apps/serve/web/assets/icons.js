/** @type {Record<string, string>} */
const PATHS = {
  message: "M3 6h18v13H3zM3 7l9 7 9-7",
  document: "M6 3h8l5 5v13H6zM14 3v5h5M9 13h7M9 17h7",
  container: "M3 5h18v4H3zM5 9v11h14V9M10 13h4",
  image: "M3 5h18v14H3zM3 17l6-6 5 5 2-2 5 4M16 9h.01",
  contact: "M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4 21a8 6 0 0 1 16 0",
  event: "M4 6h16v14H4zM4 10h16M8 3v4M16 3v4",
  record: "M4 5h16v14H4zM4 10h16M10 10v9",
  other: "M6 3h8l5 5v13H6zM14 3v5h5",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L21 21",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  attachment: "M20 11l-8 8a5 5 0 0 1-7-7l8-8a3.3 3.3 0 0 1 5 5l-8 8a1.6 1.6 0 0 1-2.5-2.5L15 7",
  up: "M6 15l6-6 6 6",
  down: "M6 9l6 6 6-6",
  left: "M15 6l-6 6 6 6",
  right: "M9 6l6 6-6 6",
  close: "M7 7l10 10M17 7L7 17",
};

/** @param {string} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const picture = document.createElementNS(namespace, "svg");
  picture.setAttribute("class", "icon");
  picture.setAttribute("viewBox", "0 0 24 24");
  picture.setAttribute("aria-hidden", "true");
  const path = picture.appendChild(document.createElementNS(namespace, "path"));
  path.setAttribute("d", PATHS[name] || PATHS.other);
  return picture;
}
