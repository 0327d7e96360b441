// The sentence that tells an entity of the change that made its current identity.
import { identityRows } from "./biography.mjs";
import { isObject } from "./json.mjs";
import { check, readIdentity, storedRecord } from "./record.mjs";
import { parseTime, parseUtcTime } from "./terms.mjs";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const LOOK = ["style", "color"];
const VOICE = ["provider", "model", "voice", "speed", "quality_preset"];

export function changeCue(home, since, now) {
  const [lastSummon, today] = [parseTime(since), parseTime(now)];
  check(since === null || lastSummon, "since");
  check(today, "now");
  const record = readIdentity(home);
  const row = record && identityRows(home).findLast(({ rev }) => rev === record.rev);
  if (!row) return null;
  const at = parseUtcTime(row.at);
  check(at, "at");
  if (lastSummon && at.micros <= lastSummon.micros) return null;
  return sentence(isObject(row.from) ? storedRecord(row.from) : null, record, when(at.date, today.date));
}

function sentence(from, { avatar, voice, set_by }, day) {
  if (from === null) {
    if (voice === null) return `You were given your look ${day}; you have no voice yet.`;
    return `You were given your look and voice ${day}.`;
  }
  const [newLook, newVoice] = [differs(from.avatar, avatar, LOOK), differs(from.voice, voice, VOICE)];
  const [how, look, name] = [day + by(set_by), `${avatar.style} in ${avatar.color}`, voice?.voice ?? "no voice"];
  if (newLook && newVoice) return `Your look and voice changed ${how}: now ${look}, voice ${name}.`;
  if (newLook) return `Your look changed ${how}: now ${look}.`;
  if (newVoice) return `Your voice changed ${how}: now ${name}.`;
  return `Your identity was recorded again ${how}; your look and voice are unchanged.`;
}

/** Unboxed, so that a speed of 1 equals 1.0. A null voice differs from any other in `provider`. */
const differs = (before, after, keys) => keys.some((key) => before?.[key]?.valueOf() !== after?.[key]?.valueOf());

function when(date, today) {
  const day = (date) => `on ${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
  if (date.getUTCFullYear() !== today.getUTCFullYear()) return `${day(date)} ${date.getUTCFullYear()}`;
  return day(date) === day(today) ? "today" : day(date);
}

function by(author) {
  if (author === "default") return "";
  return ` (by ${author === "operator" ? "the operator" : author.split(":")[1]})`;
}
