/** An error raised on purpose, with one of the profile's stable codes and perhaps the field at fault. */
export class Refusal extends Error {
  constructor(code, message, field) {
    super(message);
    this.code = code;
    this.field = field;
  }
}

/** Refuse with `identity_invalid` unless `ok`. */
export function check(ok, field) {
  if (!ok) throw new Refusal("identity_invalid", `${field} is not valid`, field);
}
