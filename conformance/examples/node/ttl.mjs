// A load's time to live, and the warning when it does not apply.

/** The options that are given, by name. */
export function givenTtl(params) {
  const values = ["ttl_s", "keep_alive"].map((name) => [name, params.options?.[name] ?? params[name] ?? null]);
  return Object.fromEntries(values.filter(([, value]) => value !== null));
}

export function ttlWarning({ pair: { provider, model }, inProcess }, given, idleUnload) {
  const names = given.join(", ");
  if (!inProcess) return `${model} was already loaded, so this load did not apply ${names}`;
  const instead = idleUnload
    ? `the idle unload setting applies (${percentG(idleUnload / 60)} min unused, never while it is kept loaded)`
    : "the idle unload is off, so it stays loaded until it is unloaded";
  return `${provider} has no per-load TTL: ${names} not applied to ${model}; ${instead}`;
}

/** As C's `%g`, which rounds a tie to even where `toPrecision` rounds it up. */
function percentG(number) {
  const options = { maximumSignificantDigits: 6, roundingMode: "halfEven", useGrouping: false };
  const rounded = Number(new Intl.NumberFormat("en", options).format(number.toPrecision(100)));
  if (rounded >= 1e-4 && rounded < 1e6) return String(rounded);
  return rounded.toExponential().replace(/(?<=e[+-])\d$/, "0$&");
}
