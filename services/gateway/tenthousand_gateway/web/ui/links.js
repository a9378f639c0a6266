// Reading links and join codes as they arrive from chat apps. The inputs and their right results
// are in tests/data/pasted-invitations.json, which the terminal game is held to as well.

const LETTER = "[34679ACDEFHJKMNPQRTWXY]";
const GAP = "[\\s\\p{Pd}\\u2212]*";
const CODE = `${LETTER}(?:${GAP}${LETTER}){5}(?![a-z0-9])`;
const JOIN_LINK = new RegExp(`/join/(${CODE})`, "iu");
const ONLY_A_CODE = new RegExp(`^[^\\p{L}\\p{N}]*(${CODE})[^\\p{L}\\p{N}]*$`, "iu");
const CODES_IN_A_MESSAGE = new RegExp(`(?=\\b(${LETTER}{3}${GAP}${LETTER}{3})\\b)`, "giu");
const TABLE_LINK = /\/(table|replay)\/([a-z0-9]+(?:-[a-z0-9]+)*)(?:\/?\?(?:\S*&)?(at=\d+))?/i;
const ONLY_AN_ID = /^\W*([0-9a-f]{24}|d\d{8}-[0-9a-f]{22})\W*$/i;

/** The path of the table that a pasted text names, or null. @param {string} pasted */
export function pathIn(pasted) {
  const text = plainText(pasted);
  const [, page, id, at] = TABLE_LINK.exec(text) ?? [];
  const code = JOIN_LINK.exec(text)?.[1] ?? (id ? null : codeIn(text));
  if (code) return `/join/${code.replace(/\W/g, "").toUpperCase()}`;
  if (id) return `/${page}/${id}${at ? `?${at}` : ""}`.toLowerCase();
  const bare = ONLY_AN_ID.exec(text);
  return bare && `/table/${bare[1].toLowerCase()}`;
}

/** An address's path without the punctuation that a chat app took for part of it. @param {string} path */
export function tidyPath(path) {
  const text = plainText(path);
  if (/^\/(join|table|replay)\//i.test(text)) return pathIn(text) ?? path;
  return /^(\/[a-z]*)\W*$/i.exec(text)?.[1].toLowerCase() ?? path;
}

/** Undoes percent-encoding and full-width forms, and drops invisible characters. @param {string} text */
export function plainText(text) {
  // Unlike decodeURIComponent, URLSearchParams does not throw on a link that was cut short.
  return text
    .replace(/(%[0-9a-f]{2})+/gi, (bytes) => new URLSearchParams(`_=${bytes}`).get("_") ?? "")
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "");
}

/** @param {string} text */
function codeIn(text) {
  // Words such as "wanted" and "the day" are spelt like codes, so in a sentence a code must be in
  // capitals or be one word with a digit.
  const likely = [...text.matchAll(CODES_IN_A_MESSAGE)]
    .map((match) => match[1])
    .filter((code) => code === code.toUpperCase() || /^\w*\d\w*$/.test(code));
  return ONLY_A_CODE.exec(text)?.[1] ?? (likely.length === 1 ? likely[0] : null);
}
