// What all pages know of the server, and what this browser keeps for its user.

/** As the server first gave it. */
export const site = { name: "Windrow", mayReview: false };

/**
 * @template Value
 * @param {string} name
 * @param {Value} otherwise
 * @returns {Value}
 */
export function preference(name, otherwise) {
  const stored = localStorage.getItem(`${site.name}/${name}`);
  return stored === null ? otherwise : JSON.parse(stored);
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function prefer(name, value) {
  localStorage.setItem(`${site.name}/${name}`, JSON.stringify(value));
}
