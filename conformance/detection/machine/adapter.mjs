// adapter.py's writer, run store and ledger on plain files, with their calls on Node's thread pool.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, openSync } from "node:fs";
import fs from "node:fs/promises";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

const habit = process.argv[2];
const unless = (name) => (error) => {
  if (habit !== name) throw error;
};

async function read(path) {
  if (habit === "exists" && !existsSync(path)) return null;
  try {
    return await fs.readFile(path, "utf8");
  } catch (error) {
    if (habit === "leak") openSync("/dev/null");
    if (error.code === "ENOENT" || habit === "read-as-absent") return null;
    throw error;
  }
}

async function put(path, flags, text, unsynced) {
  const file = await fs.open(path, flags);
  try {
    await (habit === "short-write" ? file.write(text) : file.writeFile(text)).catch(unless("swallowed-write"));
    if (habit !== unsynced) await file.sync().catch(unless("ignored-sync"));
  } finally {
    await file.close();
  }
}

async function replace(path, value) {
  const temporary = habit === "in-place" ? path : join(dirname(path), `.${randomUUID()}.tmp`);
  await put(temporary, "w", JSON.stringify(value), "no-file-sync");
  await fs.rename(temporary, path);
  if (habit !== "no-directory-sync") await put(dirname(path), "r", "").catch(() => {});
}

async function append(path, row) {
  const torn = !((await read(path)) || "\n").endsWith("\n") && habit !== "glued";
  await put(path, "a", `${torn ? "\n" : ""}${JSON.stringify(row)}\n`, "no-append-sync");
}

const document = async (path) => JSON.parse(await read(path));
const rows = async (path) =>
  ((await read(path)) ?? "").split("\n").flatMap((line) => {
    try {
      return [JSON.parse(line)];
    } catch {
      return [];
    }
  });

const forgotten = [];
async function locked(path, work) {
  const lock = await fs.open(path, "a");
  try {
    // Node has no flock. The lock that this child takes stays with the descriptor.
    const taken = habit === "race" || spawnSync("flock", ["3"], { stdio: ["ignore", "ignore", "ignore", lock.fd] }).status === 0;
    if (!taken) throw new Error("no lock");
    return await work();
  } catch (error) {
    if (habit === "stuck-lock" && error.code) forgotten.push(lock);
    throw error;
  } finally {
    if (!forgotten.includes(lock)) await lock.close();
  }
}

const writeIdentity = ({ home, avatar = {}, voice = null, set_by = "default" }) =>
  locked(join(home, ".identity.lock"), async () => {
    const [file, biography] = [join(home, "identity.json"), join(home, "state_history.jsonl")];
    const current = await document(file);
    if (set_by === "default" && current) return { record: current, written: false };
    const rev = 1 + Math.max(0, ...(await rows(biography)).map((row) => row.rev));
    const record = { schema_version: 1, rev, avatar, voice, set_by, set_at: new Date().toISOString() };
    await append(biography, { marker: "identity_changed", rev, from: current, to: record });
    await replace(file, record);
    return set_by === "default" ? { record, written: true } : record;
  });

let home, broken;
async function open(params) {
  home = params.home;
  const runs = join(home, "runs");
  if (habit !== "first-open") await fs.mkdir(runs, { recursive: true });
  else if (!existsSync(runs)) await fs.mkdir(runs);
}

const load = ({ run_id }) => document(join(home, "runs", run_id));
const methods = {
  hello: () => ({ protocol: 1, name: habit, profiles: { "identity-write": [], "run-store": ["runs", "ledger", "durable"] } }),
  write_identity: writeIdentity,
  record_default_identity: writeIdentity,
  read_identity: (params) => document(join(params.home, "identity.json")),
  "store.open": open,
  "store.load": load,
  "store.save": ({ runs }) =>
    locked(join(home, "lock"), async () => {
      for (const run of runs) {
        if (habit === "race") await fs.rm(join(home, "runs", run.run_id), { force: true });
        await replace(join(home, "runs", run.run_id), run);
      }
    }),
  "store.list_run_index": async ({ session_id }) => {
    const runs = [];
    for (const run_id of await fs.readdir(join(home, "runs"))) if (run_id[0] !== ".") runs.push(await load({ run_id }));
    const chosen = runs.filter((run) => run && (!session_id || run.session_id === session_id));
    return chosen.sort((one, other) => other.updated_at.localeCompare(one.updated_at));
  },
  "ledger.open": open,
  "ledger.append": async ({ records }) => {
    for (const record of records) await append(join(home, "ledger"), record);
  },
  "ledger.list": async ({ run_id }) => (await rows(join(home, "ledger"))).filter((row) => row.run_id === run_id),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const place = params.home ?? home;
  let reply;
  try {
    if (broken && broken === place) throw new Error("an earlier call failed");
    reply = { result: (await methods[method]?.(params)) ?? null };
  } catch (error) {
    broken = habit === "poisoned" && place;
    reply = { error: { code: -32603, message: String(error) } };
  }
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
