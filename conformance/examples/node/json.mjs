// Strict JSON that keeps what JSON.parse hides: an integer is a BigInt, any other number a Number, and a repeated key
// is an error.

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
export const isString = (value) => typeof value === "string";
export const isInteger = (value) => typeof value === "bigint";
export const isNumber = (value) => typeof value === "number" || isInteger(value);
export const has = (value, key) => isObject(value) && Object.hasOwn(value, key);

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
    return /^-?[0-9]+$/.test(token) ? BigInt(token) : JSON.parse(token);
  }

  function array() {
    const items = [];
    for (let token = next(); token !== "]"; token = next()) items.push(value(token));
    return items;
  }

  function object() {
    const members = Object.create(null); // So that `__proto__` is a key like any other.
    for (let token = next(); token !== "}"; token = next()) {
      const key = JSON.parse(token);
      if (key in members) throw new SyntaxError(`repeated key ${token}`);
      members[key] = value(next());
    }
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
  if (isInteger(value)) return String(value);
  if (isNumber(value)) return fraction(value);
  if (Array.isArray(value)) return `[${value.map(stringify).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${stringify(member)}`).join(",")}}`;
}

/** A double, written so that it is not read back as an integer. */
function fraction(number) {
  const text = Object.is(number, -0) ? "-0" : String(number).replace("Infinity", "1e999");
  return /[.e]/.test(text) ? text : `${text}.0`;
}
