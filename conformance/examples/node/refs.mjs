// Refs, as text and in a run's vars.
import { has, isObject, isString } from "./json.mjs";
import { Refusal } from "./protocol.mjs";
import { isRev } from "./record.mjs";
import { isPrintable } from "./terms.mjs";

const isSubject = (value) => isPrintable(value) && /^[^ #:]+:[^ #]+$/.test(value);

function validRef(ref) {
  if (isObject(ref) && Object.keys(ref).length === 2 && isSubject(ref.of) && isRev(ref.rev)) return ref;
  throw new Refusal("invalid_ref", {}, "a ref is a subject and a rev");
}

export function formatRef(subject, rev) {
  validRef({ of: subject, rev });
  return `${subject}#${rev}`;
}

export function parseRef(text) {
  const match = isString(text) && /^([^#]+)#([1-9][0-9]*)$/.exec(text);
  return validRef(match && { of: match[1], rev: Number(match[2]) });
}

export function stampRunRef(vars, ref) {
  if (!isObject(vars) || (has(vars, "_runtime") && !isObject(vars._runtime))) {
    throw new Refusal("invalid_vars", {}, "vars and vars._runtime must be objects");
  }
  return { ...vars, _runtime: { ...vars._runtime, identity_ref: ref } };
}

export const readRunRef = (vars) => (has(vars?._runtime, "identity_ref") ? validRef(vars._runtime.identity_ref) : null);
