// JSON-RPC: one request a line on stdin, one reply a line on stdout. Log with console.error.
import { createInterface } from "node:readline";
import { setImmediate } from "node:timers/promises";
import { parse, stringify } from "./json.mjs";

/** An error that the spec asks for: its stable code, and details such as the `field` at fault. */
export class Refusal extends Error {
  constructor(code, details = {}, message = code) {
    super(message);
    this.data = { code, ...details };
  }
}

/** A stub throws this, and the report lists its method as not implemented. */
export class NotWritten extends Error {}

let served;

export async function call(method, params) {
  if (!Object.hasOwn(served, method)) throw new NotWritten();
  return (await served[method](params)) ?? null;
}

/** How a call ends, as `{result}` or `{error}`. */
export async function answer(method, params) {
  try {
    return { result: await call(method, params) };
  } catch (error) {
    if (error instanceof Refusal) return { error: { code: 1, message: error.message, data: error.data } };
    if (error instanceof NotWritten) return { error: { code: -32601, message: `${method} is not written yet` } };
    return { error: { code: -32603, message: error?.stack ?? String(error) } };
  }
}

/** Answer requests until stdin closes. `methods` maps each name to a function of the params. */
export async function serve(methods) {
  served = methods;
  for await (const line of createInterface({ input: process.stdin })) {
    if (!line.trim()) continue;
    const { id, method, params } = parse(line);
    process.stdout.write(`${stringify({ jsonrpc: "2.0", id, ...(await answer(method, params)) })}\n`);
    await setImmediate(); // Timers and tasks get their turn, also between requests that came together.
  }
  process.stdout.write("", () => process.exit()); // A timer must not keep the process alive.
}
