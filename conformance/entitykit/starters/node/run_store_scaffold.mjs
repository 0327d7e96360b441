// Keeps a case's store objects by their `via`, and makes the stand-in stores.

export function scaffoldFor(Store, Ledger) {
  const [[storeOpen, withStore], [ledgerOpen, withLedger]] = [objects(Store), objects(Ledger)];
  return { storeOpen, withStore, ledgerOpen, withLedger, withStandIn };
}

function objects(Kind) {
  const byName = new Map();
  let home;

  function named(name = "first") {
    if (!byName.has(name)) byName.set(name, new Kind(home));
    return byName.get(name);
  }

  async function open(params) {
    const old = [...byName.values()];
    byName.clear();
    for (const object of old) await object.close();
    home = params.home;
    named();
  }

  return [open, (rule) => (params) => rule(params, named(params.via))];
}

/** Gives the rule a store whose `load`, `listRunIndex` and `sessionKinds` are undefined where it lacks them. */
const withStandIn = (rule) => (params) => {
  const { runs, rows, kinds } = params.store;
  const listRunIndex = ({ session_id, role, limit = 100 }) =>
    rows.filter((row) => fits(session_id, row.session_id) && fits(role, row.role)).slice(0, limit);
  return rule(params, {
    load: runs && ((id) => runs.find((run) => run.run_id === id) ?? null),
    listRunIndex: rows && listRunIndex,
    sessionKinds: kinds && ((id) => kinds[id] ?? []),
  });
};

const fits = (asked, value) => asked === undefined || asked === value;
