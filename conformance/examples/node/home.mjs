// The files of a home: locking, appending and replacing, with their owners and modes kept.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { Refusal } from "./protocol.mjs";

const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_WRONLY } = fs.constants;
const OTHERS_READ = 0o044;

const recordStats = (home) => fs.statSync(`${home}/identity.json`, { throwIfNoEntry: false });

/**
 * Node has no `flock`, so flock(1) takes it on a descriptor that it inherits. The lock belongs to the open file: it
 * outlasts that program, and ends when this process dies or closes the descriptor that is returned.
 */
export async function takeLock(home) {
  const lock = openOrCreate(home, ".identity.lock", O_RDONLY, 0o666);
  try {
    await run("flock", ["--exclusive", "3"], lock);
    return lock;
  } catch (error) {
    fs.closeSync(lock);
    throw error;
  }
}

export function appendRow(home, row) {
  const record = recordStats(home);
  closing(openOrCreate(home, "state_history.jsonl", O_RDWR | O_APPEND, record?.mode ?? 0o666), (file) => {
    const { size, mode, uid } = fs.fstatSync(file);
    if (uid === record?.uid && !(record.mode & OTHERS_READ)) ifAllowed(() => fs.fchmodSync(file, mode & ~OTHERS_READ));
    const last = Buffer.from("\n");
    if (size > 0) fs.readSync(file, last, 0, 1, size - 1);
    fs.writeFileSync(file, `${last[0] === 0x0a ? "" : "\n"}${row}\n`);
    fs.fsyncSync(file);
  });
}

export async function replaceRecord(home, text) {
  const [path, draft, old] = [`${home}/identity.json`, `${home}/.identity.${randomUUID()}.tmp`, recordStats(home)];
  const file = create(home, draft, O_WRONLY, old ? 0o600 : 0o666);
  try {
    fs.writeFileSync(file, text);
    // Node cannot read an ACL either. GNU cp copies it with the mode.
    if (old) await run("cp", ["--attributes-only", "--preserve=mode", "--", path, draft]);
    fs.fsyncSync(file);
    fs.renameSync(draft, path);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  } finally {
    fs.closeSync(file);
  }
  closing(fs.openSync(home), fs.fsyncSync);
}

function openOrCreate(home, name, flags, mode) {
  try {
    return create(home, `${home}/${name}`, flags, mode);
  } catch (error) {
    if (error.code !== "EEXIST") throw error;
    return fs.openSync(`${home}/${name}`, flags);
  }
}

/** A new file, which belongs to the owner of the record, or else of the home. */
function create(home, path, flags, mode) {
  const { uid, gid } = recordStats(home) ?? fs.statSync(home);
  const file = fs.openSync(path, flags | O_CREAT | O_EXCL, mode);
  try {
    ifAllowed(() => fs.fchownSync(file, -1, gid));
    ifAllowed(() => fs.fchownSync(file, uid, -1));
  } catch (error) {
    fs.closeSync(file);
    throw error;
  }
  return file;
}

function ifAllowed(change) {
  try {
    change();
  } catch (error) {
    if (error.code !== "EPERM") throw error;
  }
}

function closing(file, use) {
  try {
    use(file);
  } finally {
    fs.closeSync(file);
  }
}

/** The program inherits `files` as its descriptors from 3 on. */
async function run(program, args, ...files) {
  const [status] = await once(spawn(program, args, { stdio: ["ignore", "ignore", "inherit", ...files] }), "exit");
  if (status !== 0) throw new Refusal("io_error", {}, `${program} failed`);
}
