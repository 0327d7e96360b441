// The entry point: the greeting and the methods, served on stdin and stdout.
import { identityAtRev, sleepStats } from "./biography.mjs";
import { carelessly } from "./careless.mjs";
import { changeCue } from "./cue.mjs";
import { defaultIdentity } from "./default.mjs";
import { fingerprint } from "./fingerprint.mjs";
import { withCheck } from "./identity_write_scaffold.mjs";
import { composePrelude, visitSince } from "./prelude.mjs";
import { serve } from "./protocol.mjs";
import { readIdentity } from "./record.mjs";
import { formatRef, parseRef, readRunRef, stampRunRef } from "./refs.mjs";
import { methods as residency } from "./residency.mjs";
import { threads } from "./threads.mjs";
import { recordDefaultIdentity, writeIdentity } from "./writer.mjs";

const profiles = {
  identity: ["sleep-stats", "prelude", "visit", "careless"],
  "identity-write": ["threads", "hook-errors"],
  residency: ["clock", "real-clock", "host"],
};

const identity = {
  default_identity: (p) => defaultIdentity(p.entity_id, p.gateway_default_voice),
  read_identity: (p) => readIdentity(p.home),
  identity_at_rev: (p) => identityAtRev(p.home, p.rev),
  identity_ref: (p) => formatRef(p.subject, p.rev),
  parse_identity_ref: (p) => parseRef(p.text),
  stamp_run_identity_ref: (p) => stampRunRef(p.vars, p.ref),
  read_run_identity_ref: (p) => readRunRef(p.vars),
  identity_fingerprint: (p) => fingerprint(p.manifest, p.book_head),
  identity_change_cue: (p) => changeCue(p.home, p.since, p.now),
  life_sleep_stats: (p) => sleepStats(p.home),
  compose_prelude: composePrelude,
  visit_identity_since: (p) => visitSince(p.vars, p.identity_since),
};

await serve({
  hello: () => ({ protocol: 1, name: "node-example", profiles }),
  threads,
  ...carelessly(identity),
  write_identity: withCheck(writeIdentity),
  record_default_identity: withCheck(recordDefaultIdentity),
  ...residency,
});
