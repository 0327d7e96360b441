// Writing an identity: under the lock, first the biography's row and then the file.
import { closeSync, statSync } from "node:fs";
import { identityRows } from "./biography.mjs";
import { defaultIdentity } from "./default.mjs";
import { appendRow, replaceRecord, takeLock } from "./home.mjs";
import { isString, stringify } from "./json.mjs";
import { Refusal } from "./protocol.mjs";
import { check, readIdentity, validRecord } from "./record.mjs";
import { trim, utcNow } from "./terms.mjs";

export const writeIdentity = (change, hook) => inHome(change.home, (current) => write(current, change, hook));

export function recordDefaultIdentity({ home, entity_id, gateway_default_voice, provenance }, hook) {
  const identity = defaultIdentity(entity_id, gateway_default_voice);
  const change = { home, ...identity, set_by: "default", cause: "recorded_default", provenance };
  return inHome(home, async (current) => ({ record: current ?? (await write(null, change, hook)), written: !current }));
}

/** Calls `action` with the current record, under the lock. */
async function inHome(home, action) {
  const lock = await onDisk(() => {
    if (!statSync(home, { throwIfNoEntry: false })?.isDirectory()) throw new Refusal("no_home");
    return takeLock(home);
  });
  try {
    return await action(readIdentity(home));
  } finally {
    closeSync(lock);
  }
}

/** A system call that fails is a refusal. The hook runs outside this, so that its errors pass. */
async function onDisk(action) {
  try {
    return await action();
  } catch (error) {
    if (!error.syscall) throw error;
    throw new Refusal(error.code === "ENOTDIR" ? "no_home" : "io_error", {}, error.message);
  }
}

async function write(from, { home, avatar, voice, set_by, cause, provenance }, hook) {
  const rev = 1 + identityRows(home).reduce((highest, row) => Math.max(highest, Number(row.rev)), from?.rev ?? 0);
  const to = validRecord({ schema_version: 1, rev, avatar, voice, set_at: utcNow(), set_by });
  const why = { cause: validNote(cause, "cause"), provenance: validNote(provenance, "provenance") };
  await hook?.(to);
  const row = stringify({ marker: "identity_changed", rev, from, to, written_by: set_by, at: to.set_at, ...why });
  await onDisk(() => appendRow(home, row.replace(/[\x85\u2028\u2029]/g, escaped)));
  await onDisk(() => replaceRecord(home, stringify(to)));
  return to;
}

function validNote(text, field) {
  check(isString(text) && trim(text) && text.isWellFormed(), field);
  return trim(text);
}

const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
