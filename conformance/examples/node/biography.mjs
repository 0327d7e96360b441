// Reading state_history.jsonl: earlier revs, and the sleep statistics.
import { lstatSync, readFileSync } from "node:fs";
import { decode, isInteger, isObject, isString } from "./json.mjs";
import { Refusal } from "./protocol.mjs";
import { readIdentity, storedRecord } from "./record.mjs";
import { trim } from "./terms.mjs";

const BOM = Buffer.from("\ufeff");

/** The file's bytes, which are none only when its name is not there at all. */
function readBiography(home) {
  const path = `${home}/state_history.jsonl`;
  try {
    return lstatSync(path, { throwIfNoEntry: false }) ? readFileSync(path) : Buffer.alloc(0);
  } catch (error) {
    throw new Refusal("io_error", {}, error.message);
  }
}

/** Each line that is a JSON object. */
function* rows(home) {
  const bytes = readBiography(home);
  let start = BOM.equals(bytes.subarray(0, BOM.length)) ? BOM.length : 0;
  while (start < bytes.length) {
    const feed = bytes.indexOf(0x0a, start);
    const end = feed < 0 ? bytes.length : feed;
    const row = decode(bytes.subarray(start, end));
    if (isObject(row)) yield row;
    start = end + 1;
  }
}

export const identityRows = (home) =>
  [...rows(home)].filter((row) => row.marker === "identity_changed" && isInteger(row.rev) && row.rev >= 1);

export function identityAtRev(home, rev) {
  const current = readIdentity(home);
  if (current?.rev === rev) return current;
  const history = identityRows(home);
  const row = history.findLast((row) => row.rev === rev);
  if (row && history.some((row) => row.from?.rev === rev)) return storedRecord(row.to);
  throw new Refusal("unknown_rev", {}, "that rev has not landed, or has no row");
}

const hasMarker = ({ marker }) => Boolean(marker) && (typeof marker !== "object" || Object.keys(marker).length > 0);

function sleepKind({ written_by, mode }) {
  if (written_by === "self") return "self_elected";
  return written_by === "visit-door" || mode === "visiting" ? "visit_yields" : "operator";
}

export function sleepStats(home) {
  const counts = { transitions: 0, wakes: 0, sleeps: 0, self_elected: 0, visit_yields: 0, operator: 0 };
  for (const row of rows(home)) {
    if (hasMarker(row)) continue;
    counts.transitions++;
    const state = isString(row.state) && trim(row.state).toLowerCase();
    if (state === "awake") counts.wakes++;
    if (state === "asleep") {
      counts.sleeps++;
      counts[sleepKind(row)]++;
    }
  }
  return { ...counts, sleep_share: counts.sleeps / (counts.transitions || 1) };
}
