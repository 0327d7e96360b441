// The fingerprint of a manifest.
import { createHash } from "node:crypto";
import { isString } from "./json.mjs";
import { Refusal } from "./protocol.mjs";
import { trim } from "./terms.mjs";

export function fingerprint(manifest, book_head) {
  const text = (key) => {
    const value = isString(manifest?.[key]) && trim(manifest[key]);
    if (value && value.isWellFormed()) return value;
    throw new Refusal("invalid_manifest", { field: key }, `${key} is missing, blank or no text`);
  };
  const display_name = text("slug");
  const metadata = { entity_id: text("entity_id"), home_id: text("home_id"), spark_hash: text("spark_hash") };
  // JSON.stringify keeps this key order, and escapes just what the canonical text does.
  const digest = createHash("sha256").update(JSON.stringify({ display_name, kind: "entity", metadata })).digest("hex");
  return { actor_id: `ar_${digest.slice(0, 24)}`, kind: "entity", display_name, ...metadata, book_head };
}
