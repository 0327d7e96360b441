// Makes tools of a request's scripts.
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "./json.mjs";

const ERRORS = {
  timeout: (text) => new DOMException(text, "TimeoutError"),
  connection: (text) => Object.assign(new Error(text), { code: "ECONNRESET" }),
  file: (text) => Object.assign(new Error(text), { code: "ENOENT" }),
  argument: TypeError,
  value: RangeError,
  cancelled: (text) => new DOMException(text, "AbortError"),
  abort: String,
};

class Record {}

class Path {
  #text;
  constructor(text) {
    this.#text = text;
  }
  toString() {
    return this.#text;
  }
}

/** Gives the rule a Map of the tools by name. Each is an async function of a call's `arguments`. */
export const withTools = (rule) => (params) =>
  rule(params, new Map(Object.entries(params.tools).map(([name, script]) => [name, tool(script)])));

const tool = (script) => async (args) => {
  if ("sleeps" in script) await sleep(script.sleeps * 1000);
  if ("log" in script) appendFileSync(script.log, `${stringify(args)}\n`);
  if ("raises" in script) throw (ERRORS[script.kind] ?? Error)(script.raises);
  if ("returns_record" in script) return Object.assign(new Record(), script.returns_record);
  if ("returns_path" in script) return new Path(script.returns_path);
  return script.returns;
};
