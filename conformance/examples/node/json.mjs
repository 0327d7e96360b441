// Strict JSON that keeps what JSON.parse hides. A repeated key is an error, an integer beyond 2^53 is a BigInt, and a
// whole number that is no integer, such as `2.0`, is boxed: `new Number(2)`. Unbox it with `Number(value)`.

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const KEY_ORDER = Symbol("key order");

export const isString = (value) => typeof value === "string";
export const isInteger = (value) => Number.isInteger(value) || typeof value === "bigint";
export const isNumber = (value) => typeof value === "number" || typeof value === "bigint" || value instanceof Number;
export const isObject = (value) => Object(value) === value && !Array.isArray(value) && !isNumber(value);
export const has = (value, key) => isObject(value) && Object.hasOwn(value, key);

/** An object's members in the order in which they came. `Object.entries` moves keys such as "7" to the front. */
export function entries(object) {
  if (!object[KEY_ORDER]) return Object.entries(object);
  const keys = new Set([...object[KEY_ORDER], ...Object.keys(object)]);
  return [...keys].filter((key) => has(object, key)).map((key) => [key, object[key]]);
}

/** The value in these bytes, or undefined when they are not JSON in UTF-8. */
export function decode(bytes) {
  try {
    return parse(utf8.decode(bytes));
  } catch {
    return undefined;
  }
}

export function parse(text) {
  JSON.parse(text); // Checks the grammar, so the walk below can ignore commas and colons.
  const stream = tokens(text);
  const next = () => stream.next().value;

  function value(token) {
    if (token === "[") return array();
    if (token === "{") return object();
    const scalar = JSON.parse(token);
    if (/^-?[0-9]+$/.test(token)) return Number.isSafeInteger(scalar) ? scalar : BigInt(token);
    return Number.isInteger(scalar) ? new Number(scalar) : scalar;
  }

  function array() {
    const items = [];
    for (let token = next(); token !== "]"; token = next()) items.push(value(token));
    return items;
  }

  function object() {
    const members = Object.create(null); // So that `__proto__` is a key like any other.
    const keys = [];
    for (let token = next(); token !== "}"; token = next()) {
      const key = JSON.parse(token);
      if (key in members) throw new SyntaxError(`repeated key ${token}`);
      keys.push(key);
      members[key] = value(next());
    }
    if (keys.some((key) => /^[0-9]+$/.test(key))) members[KEY_ORDER] = keys;
    return members;
  }

  return value(next());
}

/** The brackets and scalars of valid JSON. Strings are scanned by hand: a long one overflows a pattern's stack. */
function* tokens(text) {
  const start = /["[\]{}]|[\w.+-]+/g;
  for (let match; (match = start.exec(text)); ) {
    let end = start.lastIndex;
    if (match[0] === '"') {
      while (text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
      start.lastIndex = ++end;
    }
    yield text.slice(match.index, end);
  }
}

/** The inverse of `parse`. Members that are undefined are left out. */
export function stringify(value) {
  if (value instanceof Number) return fraction(Number(value));
  if (isNumber(value) && !Number.isNaN(value)) return String(value).replace("Infinity", "1e999");
  if (Array.isArray(value)) return `[${value.map(stringify).join(",")}]`;
  if (!isObject(value) || value.toJSON instanceof Function) return JSON.stringify(value) ?? "null";
  const members = entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${stringify(member)}`).join(",")}}`;
}

/** A double, written so that it is not read back as an integer. */
function fraction(number) {
  const text = Object.is(number, -0) ? "-0" : String(number);
  return /[.e]/.test(text) ? text : `${text}.0`;
}
