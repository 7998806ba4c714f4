const OFFICE = "application/vnd.openxmlformats-officedocument";

const TYPE_NAMES = new Map([
  ["message/rfc822", "Email"],
  ["application/vnd.ms-outlook", "Outlook message"],
  ["application/vnd.ms-outlook-pst", "Outlook store"],
  ["application/mbox", "Mailbox"],
  ["application/vnd.ms-tnef", "Outlook attachment"],
  ["application/pkcs7-mime", "S/MIME"],
  ["application/x-chat-day+zip", "Chat"],
  ["text/plain", "Plain text"],
  ["text/html", "Web page"],
  ["text/calendar", "Calendar"],
  ["text/vcard", "Contact card"],
  ["application/msword", "Word (doc)"],
  ["application/vnd.ms-excel", "Excel (xls)"],
  ["application/vnd.ms-powerpoint", "PowerPoint (ppt)"],
  [`${OFFICE}.wordprocessingml.document`, "Word (docx)"],
  [`${OFFICE}.spreadsheetml.sheet`, "Excel (xlsx)"],
  [`${OFFICE}.presentationml.presentation`, "PowerPoint (pptx)"],
  ["application/octet-stream", "Unknown"],
]);

/** @param {string} type A media type. */
export function formatType(type) {
  const subtype = type.replace(/^.*?\/(x-|vnd\.)?/, "");
  const name = subtype.length <= 4 ? subtype.toUpperCase() : subtype.replace(/[-.]/g, " ");
  const suffix = type.startsWith("image/") ? " image" : "";
  return TYPE_NAMES.get(type) || name.charAt(0).toUpperCase() + name.slice(1) + suffix;
}

/**
 * @param {number} count
 * @param {string} [noun]
 */
export function formatCount(count, noun) {
  return count.toLocaleString("en") + (noun ? ` ${noun}${count === 1 ? "" : "s"}` : "");
}

/** @param {number} bytes */
export function formatSize(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 5);
  if (power === 0) return formatCount(Math.round(bytes), "byte");
  const value = bytes / 1024 ** power;
  return `${value.toFixed(value < 100 ? 1 : 0)} ${"KMGTP"[power - 1]}iB`;
}

/** @param {string} date A year, a month, a day or a time, as ISO 8601 has it. A time gives its day. */
export function formatDate(date) {
  const [year, month, day] = date.slice(0, 10).split("-");
  const name = month && "JanFebMarAprMayJunJulAugSepOctNovDec".substr(Number(month) * 3 - 3, 3);
  return [Number(day), name, year].filter(Boolean).join(" ");
}

/** @param {string} date */
export function formatTime(date) {
  return formatDate(date) + (date.length > 10 ? `, ${date.slice(11, 16)} UTC` : "");
}

/** @param {number} seconds */
export function formatDuration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {string} code Such as "de". */
export function formatLanguage(code) {
  return (/^[a-z]{2,3}$/.test(code) && new Intl.DisplayNames("en", { type: "language" }).of(code)) || code;
}

/** @param {string} message As the server words it. */
export function formatSentence(message) {
  return `${message.charAt(0).toUpperCase()}${message.slice(1).replace(/\.$/, "")}.`;
}

/** @param {string} name Such as "in_reply_to". */
export function formatField(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}
