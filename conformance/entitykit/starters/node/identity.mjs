// The `identity` profile. So far: the recorded default.
import { createHash } from "node:crypto";

const STYLES = ["halo", "vortex", "nebula", "rings", "galaxy", "lotus", "crystal", "aurora"];
// The spec's whitespace, which is not that of trim().
const PADDED = /^[\p{White_Space}\x1c-\x1f]|[\p{White_Space}\x1c-\x1f]$/u;
const UNPRINTABLE = /(?! )[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Noncharacter_Code_Point}]/u;

/** An error that the spec asks for: its stable code, and the field at fault where there is one. */
export class Refusal extends Error {
  constructor(code, field) {
    super(`${code} ${field ?? ""}`);
    this.data = { code, field };
  }
}

export function defaultIdentity(entityId, gatewayVoice) {
  if (!entityId || PADDED.test(entityId)) throw new Refusal("identity_invalid", "entity_id");
  const seed = createHash("sha256").update(entityId).digest();
  const color = colorOfHue((256 * seed[1] + seed[2]) % 360);
  return {
    avatar: { style: `watch-${STYLES[seed[0] % 8]}`, color, source: "default" },
    voice: gatewayVoice === null ? null : { ...checkedVoice(gatewayVoice), source: "default" },
  };
}

function colorOfHue(hue) {
  const channels = [0, 8, 4].map((shift) => {
    const k = (shift + hue / 30) % 12;
    return 0.52 - 0.62 * 0.48 * Math.max(-1, Math.min(k - 3, 9 - k, 1));
  });
  return `#${Buffer.from(channels.map((channel) => Math.floor(channel * 255 + 0.5))).toString("hex")}`;
}

/** A voice without its `source`, with null optionals left out. */
function checkedVoice(voice) {
  if (typeof voice !== "object" || Array.isArray(voice)) throw new Refusal("identity_invalid", "voice");
  const valid = new Map(["provider", "model", "voice"].map((key) => [key, isShortText(voice[key], 128)]));
  valid.set("speed", voice.speed == null || (typeof voice.speed === "number" && voice.speed > 0 && voice.speed <= 4));
  valid.set("quality_preset", voice.quality_preset == null || isShortText(voice.quality_preset, 32));
  const fault = [...Object.keys(voice), ...valid.keys()].find((key) => !valid.get(key));
  if (fault !== undefined) throw new Refusal("identity_invalid", `voice.${fault}`);
  return Object.fromEntries(Object.entries(voice).filter(([, value]) => value !== null));
}

function isShortText(text, limit) {
  return typeof text === "string" && [...text].length <= limit && !/^$|^ | $/.test(text) && !UNPRINTABLE.test(text);
}
