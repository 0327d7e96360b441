// The check hook that a request asks for.
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "./json.mjs";
import { Refusal } from "./protocol.mjs";

const systemError = (code) => (text) => Object.assign(new Error(text), { code, syscall: "open" });
const ERRORS = [Error, systemError("EIO"), systemError("ETIMEDOUT"), RangeError, systemError("ENOENT"), TypeError];

/** Gives the rule an async function to call with the new record, or undefined. Let what it throws pass. */
export const withCheck = (rule) => async (params) => {
  const { log, gate, refuse, error = 0 } = params.check ?? {};
  const objection = ERRORS[error % ERRORS.length]("the hook refuses");

  async function check(record) {
    appendFileSync(log, `${stringify(record)}\n`);
    while (gate && !existsSync(gate)) await sleep(5);
    if (refuse) throw objection;
  }

  try {
    return await rule(params, params.check && check);
  } catch (thrown) {
    throw thrown === objection ? new Refusal("check_refused") : thrown;
  }
};
