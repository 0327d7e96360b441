// The check hook that a request asks for.
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "./json.mjs";
import { Refusal } from "./protocol.mjs";

/** Gives the rule an async function to call with the new record, or undefined. Let what it throws pass. */
export const withCheck = (rule) => (params) => rule(params, params.check && hook(params.check));

const hook = ({ log, gate, refuse }) => async (record) => {
  appendFileSync(log, `${stringify(record)}\n`);
  while (gate && !existsSync(gate)) await sleep(5);
  if (refuse) throw new Refusal("check_refused");
};
