// The spec's terms for text and time, which differ from JavaScript's own.
import { isString } from "./json.mjs";

const WHITESPACE = /[\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/;

const NOT_PRINTABLE = [
  /[\x00-\x1f\x7f-\x9f]/u, // Controls
  /[\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/u, // Separators
  /[\xad\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u180e]/u, // Format characters, in three parts
  /[\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u206f\ufeff\ufff9-\ufffb\u{110bd}\u{110cd}]/u,
  /[\u{13430}-\u{1343f}\u{1bca0}-\u{1bca3}\u{1d173}-\u{1d17a}\u{e0001}\u{e0020}-\u{e007f}]/u,
  /[\ud800-\uf8ff\u{f0000}-\u{10ffff}]/u, // Surrogates and private use
  /\p{Noncharacter_Code_Point}/u, // Unicode has frozen this set.
];

const TIME = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;

export const length = (text) => [...text].length;
export const matches = (value, pattern) => isString(value) && pattern.test(value);
export const isPrintable = (value) => isString(value) && !NOT_PRINTABLE.some((kind) => kind.test(value));

/** For `sort`, whose own order is by UTF-16 unit. */
export const byCodePoint = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));

export function trim(text) {
  let [start, end] = [0, text.length];
  while (start < end && WHITESPACE.test(text[start])) start++;
  while (start < end && WHITESPACE.test(text[end - 1])) end--;
  return text.slice(start, end);
}

/** A time as `{date, micros}`: its whole second, and its instant in microseconds. Null when it is no time. */
export function parseTime(value) {
  if (!matches(value, TIME) || value.startsWith("0000")) return null;
  const [, clock, fraction = "", zone] = TIME.exec(value);
  // Date rolls 30 February and 24:00 over, so see that the clock reading survives a round trip.
  if (!new Date(`${clock}Z`).toJSON()?.startsWith(clock)) return null;
  const date = new Date(clock + zone);
  return { date, micros: BigInt(date.getTime()) * 1000n + BigInt(fraction.padEnd(6, "0").slice(0, 6)) };
}

export const parseUtcTime = (value) => (matches(value, /(Z|\+00:00)$/) ? parseTime(value) : null);
export const utcNow = () => new Date().toISOString().replace("Z", "000+00:00");
