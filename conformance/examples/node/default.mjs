// The look and voice that an entity is born with.
import { createHash } from "node:crypto";
import { isObject, isString } from "./json.mjs";
import { check, validVoice } from "./record.mjs";
import { trim } from "./terms.mjs";

const STYLES = ["halo", "vortex", "nebula", "rings", "galaxy", "lotus", "crystal", "aurora"];
const SATURATION = 0.62;
const LIGHTNESS = 0.52;

export function defaultIdentity(id, voice) {
  check(isString(id) && id !== "" && trim(id) === id && id.isWellFormed(), "entity_id");
  const seed = createHash("sha256").update(id).digest();
  return {
    avatar: { style: `watch-${STYLES[seed[0] % 8]}`, color: color(seed.readUInt16BE(1) % 360), source: "default" },
    voice: voice === null ? null : defaultVoice(voice),
  };
}

function defaultVoice(voice) {
  check(isObject(voice), "voice");
  check(!("source" in voice), "voice.source");
  return validVoice({ ...voice, source: "default" });
}

/** HSL to `#rrggbb`, by the formula of CSS Color 4. */
function color(hue) {
  const reach = SATURATION * Math.min(LIGHTNESS, 1 - LIGHTNESS);
  const bytes = [0, 8, 4].map((shift) => {
    const k = (shift + hue / 30) % 12;
    const channel = LIGHTNESS - reach * Math.max(-1, Math.min(k - 3, 9 - k, 1));
    return Math.floor(channel * 255 + 0.5);
  });
  return `#${Buffer.from(bytes).toString("hex")}`;
}
