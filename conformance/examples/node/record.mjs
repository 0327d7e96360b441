// The record: its rules, and reading it from identity.json.
import { lstatSync, readFileSync, statSync } from "node:fs";
import { decode, has, isInteger, isNumber, isObject } from "./json.mjs";
import { Refusal } from "./protocol.mjs";
import { isPrintable, length, matches, parseUtcTime } from "./terms.mjs";

const MAX_BYTES = 4096;

export const isRev = (value) => isInteger(value) && value >= 1 && value <= Number.MAX_SAFE_INTEGER;

const isSource = (value) => value === "default" || value === "chosen";
const shortText = (limit) => (value) => isPrintable(value) && /^(?! ).+(?<! )$/.test(value) && length(value) <= limit;
const optional = (rule) => (value) => value === undefined || value === null || rule(value);

const AVATAR = {
  style: (value) => matches(value, /^[a-z][a-z0-9-]{0,63}$/),
  color: (value) => matches(value, /^#[0-9a-f]{6}$/),
  source: isSource,
};

const VOICE = {
  provider: shortText(128),
  model: shortText(128),
  voice: shortText(128),
  source: isSource,
  speed: optional((value) => isNumber(value) && value > 0 && value <= 4),
  quality_preset: optional(shortText(32)),
};

const RECORD = {
  schema_version: (value) => value === 1,
  rev: isRev,
  avatar: isObject,
  voice: (value) => value === null || isObject(value),
  set_at: parseUtcTime,
  set_by: (value) => shortText(128)(value) && /^(operator|default|[^ :]+:[^ :]+)$/.test(value),
};

/** Refuse with `identity_invalid` unless `ok`. */
export function check(ok, field) {
  if (!ok) throw new Refusal("identity_invalid", { field }, `${field} is not valid`);
}

/** Hold an object to one rule a key, and allow no other key. A missing key's rule sees undefined. */
function checkMembers(object, rules, prefix = "") {
  for (const key of Object.keys(object)) check(has(rules, key), prefix + key);
  for (const [key, rule] of Object.entries(rules)) check(rule(object[key]), prefix + key);
}

/** A voice object without its null members, or `identity_invalid`. */
export function validVoice(voice) {
  checkMembers(voice, VOICE, "voice.");
  return Object.fromEntries(Object.entries(voice).filter(([, value]) => value !== null));
}

export function validRecord(record) {
  check(isObject(record), "identity");
  check(RECORD.schema_version(record.schema_version), "schema_version"); // First: a newer version may have other keys.
  checkMembers(record, RECORD);
  checkMembers(record.avatar, AVATAR, "avatar.");
  check(record.voice || (record.set_by === "default" && record.avatar.source === "default"), "voice");
  return { ...record, voice: record.voice && validVoice(record.voice) };
}

const unreadable = (message, field) => new Refusal("identity_unreadable", { field }, message);

/** The record in a value that came from disk, or `identity_unreadable`. */
export function storedRecord(value) {
  try {
    return validRecord(value);
  } catch (error) {
    throw error instanceof Refusal ? unreadable(error.message, error.data.field) : error;
  }
}

/** The file's bytes, or null when its name is not there at all. */
function readBytes(path) {
  try {
    if (!lstatSync(path, { throwIfNoEntry: false })) return null;
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= MAX_BYTES) return readFileSync(path);
  } catch (error) {
    if (error.code === "ENOTDIR" && error.syscall === "lstat") return null; // The home is no directory.
    throw unreadable(error.message);
  }
  throw unreadable(`${path} is no file of at most ${MAX_BYTES} bytes`);
}

export function readIdentity(home) {
  const bytes = readBytes(`${home}/identity.json`);
  if (bytes === null) return null;
  const value = decode(bytes);
  if (value === undefined) throw unreadable("identity.json is not strict JSON in UTF-8");
  return storedRecord(value);
}
