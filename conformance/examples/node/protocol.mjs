// The JSON-RPC loop: one request a line in, one reply a line out.
import { parse, stringify } from "./json.mjs";
import { Refusal } from "./refusal.mjs";

/** Answer requests until stdin closes. `methods` maps each name to a function of the params. */
export async function serve(methods) {
  for await (const line of lines(process.stdin)) {
    if (line.trim()) process.stdout.write(`${stringify({ jsonrpc: "2.0", ...answer(methods, line) })}\n`);
  }
}

/** Only a line feed ends a line; `readline` also splits at other characters. */
async function* lines(stream) {
  let line = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const [first, ...rest] = chunk.split("\n");
    line += first;
    for (const next of rest) {
      yield line;
      line = next;
    }
  }
  yield line;
}

function answer(methods, line) {
  let id, method, params;
  try {
    ({ id, method, params } = parse(line));
  } catch ({ message }) {
    return { id: null, error: { code: -32700n, message } };
  }
  if (!Object.hasOwn(methods, method)) return { id, error: { code: -32601n, message: `no method ${method}` } };
  try {
    return { id, result: methods[method](params) };
  } catch (error) {
    const { message, code, field, stack } = error;
    if (error instanceof Refusal) return { id, error: { code: 1n, message, data: { code, field } } };
    return { id, error: { code: -32603n, message: stack } };
  }
}
