// The `careless` capability: a caller that goes on using what it passed in and got back.
import { isDeepStrictEqual } from "node:util";
import { isObject } from "./json.mjs";
import { Refusal } from "./protocol.mjs";

function scribble(value) {
  if (!isObject(value) && !Array.isArray(value)) return;
  for (const [key, item] of Object.entries(value)) {
    value[key] = "scribbled";
    scribble(item);
  }
  if (Array.isArray(value)) value.push("scribbled");
}

export const carelessly = (methods) =>
  Object.fromEntries(Object.entries(methods).map(([name, method]) => [name, (params) => call(method, params)]));

async function call(method, params) {
  if (!params.careless) return method(params);
  const given = structuredClone(params);
  const result = await method(params);
  const answer = structuredClone(result);
  // An argument that is answered, as the stamped `vars` is, was meant to be changed.
  const isChanged = (name) => params[name] !== result && !isDeepStrictEqual(structuredClone(params[name]), given[name]);
  const changed = Object.keys(given).find(isChanged);
  scribble([result, params]);
  if (changed) throw new Refusal("argument_changed", {}, `the call changed its argument ${changed}`);
  return answer;
}
