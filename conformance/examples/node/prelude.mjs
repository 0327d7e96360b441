// The cue's place in the summon prelude, and the `since` that a visit uses.
import { changeCue } from "./cue.mjs";
import { has } from "./json.mjs";
import { Refusal } from "./protocol.mjs";
import { length } from "./terms.mjs";

const CORE = ["header", "values", "purposes", "traits", "limits"];
const CLOSING = "</identity_prelude>";

const cost = (size) => Math.floor(size / 4) + 1;

export function composePrelude({ opening, core, diary, standing, budget, home, identity_since, now }) {
  const sections = Object.fromEntries(CORE.filter((name) => core[name]).map((name) => [name, core[name]]));
  const pieces = () => [opening, ...Object.values(sections), CLOSING];
  let remainder = pieces().reduce((left, text) => left - cost(length(text)), Number(budget));
  if (remainder < 0) {
    return { text: "", sections: {}, refused: true, warnings: [`#REFUSED the core is ${-remainder} over budget`] };
  }

  const warnings = [];
  const optional = [
    ["identity", [], cueLines(home, identity_since, now, warnings)],
    ["diary", [`DIARY (last ${diary.length}):`], diary],
    ["standing", [`STANDING (top ${standing.length} by |net|):`], standing],
  ];
  for (const [name, heading, lines] of optional) {
    const kept = fit(heading, lines, remainder);
    if (kept.length < lines.length) warnings.push(`#FALLBACK ${name} keeps ${kept.length} of ${lines.length} lines`);
    if (kept.length === 0) continue;
    sections[name] = [...heading, ...kept].join("\n");
    remainder -= cost(length(sections[name]));
  }
  return { text: pieces().join("\n"), sections, refused: false, warnings };
}

/** The cue as one line or none. A refusal becomes a warning. */
function cueLines(home, since, now, warnings) {
  try {
    const cue = home === null ? null : changeCue(home, since, now);
    return cue === null ? [] : [cue];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    warnings.push(`#FALLBACK identity cue unavailable: ${error.message}`);
    return [];
  }
}

/** The longest run of leading lines that, under the heading, costs at most `remainder`. */
function fit(heading, lines, remainder) {
  let size = heading.reduce((sum, line) => sum + length(line) + 1, -1); // The first line has no line feed before it.
  const over = lines.findIndex((line) => cost((size += length(line) + 1)) > remainder);
  return over < 0 ? lines : lines.slice(0, over);
}

export const visitSince = (vars, since) => (has(vars?._visit, "identity_since") ? vars._visit.identity_since : since);
