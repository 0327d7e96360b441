// The listener that hears a write's events.
import { writeFileSync } from "node:fs";
import { Refusal } from "./protocol.mjs";

/** Gives the rule a function to call with each event's name and data, and adds `events` to its result or refusal. */
export const withListener = (rule) => async (params) => {
  const events = [];

  function listener(name, data) {
    if (params.stall) {
      writeFileSync(params.stall, "");
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); // Until the runner kills the process.
    }
    events.push({ name, data });
  }

  try {
    return { ...(await rule(params, listener)), events };
  } catch (error) {
    if (error instanceof Refusal) error.data.events = events;
    throw error;
  }
};
