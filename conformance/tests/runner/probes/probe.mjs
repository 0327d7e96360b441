// Serves a Node starter with the least rules that use its terms and scaffolds.
import { withListener } from "./blocks_scaffold.mjs";
import { carelessly } from "./careless.mjs";
import { withCheck } from "./identity_write_scaffold.mjs";
import { decode, isInteger, isString, stringify } from "./json.mjs";
import { Refusal, serve } from "./protocol.mjs";
import * as residency from "./residency_scaffold.mjs";
import * as runStore from "./run_store_scaffold.mjs";
import { isPrintable, length, parseTime, parseUtcTime, trim } from "./terms.mjs";
import { threads } from "./threads.mjs";
import { withTools } from "./tool_failure_scaffold.mjs";

class Holder {
  constructor(...given) {
    this.given = given;
  }
  sweep() {}
  close() {}
}

const [stage, stores, seen] = [residency.scaffoldFor(Holder), runStore.scaffoldFor(Holder, Holder), new Set()];
const driving = Object.entries(stage).map(([name, method]) => [
  name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`).replace("_", "."),
  method,
]);

const shared = { n: 1 };

await serve({
  ...carelessly({ share: ({ list }) => (list?.reverse(), shared) }),
  ...Object.fromEntries(driving),
  threads,
  describe({ value }) {
    if (!isString(value)) return { integer: isInteger(value), same: value };
    const [trimmed, micros] = [length(trim(value)), parseTime(value)?.micros ?? null];
    return { trimmed, printable: isPrintable(value), micros, utc: Boolean(parseUtcTime(value)) };
  },
  recode({ text }) {
    const value = decode(Buffer.from(text));
    return value && stringify(value);
  },
  "residency.generate": stage.withRuntime(async ({ provider, model, prompt }, { given: [backend, now] }) => {
    const copy = await backend.load(provider, model, { at: now() });
    const text = await copy.generate(prompt);
    await copy.unload();
    return text;
  }),
  check: withCheck((_, check) => check?.({ rev: 1 })),
  emit: withListener(({ refuse }, listener) => {
    if (refuse) throw new Refusal("conflict");
    listener("heard", { n: 1 });
    return { version: null };
  }),
  use_tool: withTools((_, tools) =>
    tools.get("t")({ n: 1 }).then(
      (value) => (value.constructor.name === "Path" ? String(value) : value),
      (error) => `raised ${error.message ?? error}`,
    ),
  ),
  ask: stores.withStandIn((_, store) => [
    store.load?.("r"),
    store.listRunIndex?.({ session_id: "s", limit: 1 }),
    store.sessionKinds?.("s"),
  ]),
  "store.open": stores.storeOpen,
  number_of: stores.withStore((_, store) => [[...seen.add(store)].indexOf(store), store.given[0]]),
});
