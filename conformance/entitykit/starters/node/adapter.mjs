// An entitykit adapter: one JSON-RPC request a line on stdin, one reply a line on stdout. Log to stderr.
import { createInterface } from "node:readline";
import { Refusal, defaultIdentity } from "./identity.mjs";

const methods = new Map([
  ["hello", () => ({ protocol: 1, name: "my-node-port", profiles: { identity: [] } })],
  ["default_identity", (params) => defaultIdentity(params.entity_id, params.gateway_default_voice)],
  // Next, in this order. `entitykit explain identity` lists their rules.
  // parse_identity_ref, identity_ref, read_run_identity_ref, stamp_run_identity_ref,
  // identity_fingerprint, read_identity, identity_at_rev, identity_change_cue
]);

function answer({ method, params }) {
  if (!methods.has(method)) return { error: { code: -32601, message: `${method} is not written yet` } };
  try {
    return { result: methods.get(method)(params) ?? null };
  } catch (error) {
    if (error instanceof Refusal) return { error: { code: 1, message: error.message, data: error.data } };
    return { error: { code: -32603, message: String(error) } };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  // JSON.parse cannot tell 2.0 from 2. A few cases can, so in the end you will want a parser that does.
  const request = JSON.parse(line);
  console.log(JSON.stringify({ jsonrpc: "2.0", id: request.id, ...answer(request) }));
}
