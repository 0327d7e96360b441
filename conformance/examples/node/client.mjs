// A client: its locks, and the answers to its operations. Each public method is named as in the protocol.
import { Turns } from "./engine.mjs";
import { isString } from "./json.mjs";
import { Refusal } from "./protocol.mjs";
import { byCodePoint, trim } from "./terms.mjs";
import { givenTtl, ttlWarning } from "./ttl.mjs";

const RUNTIME_ID = /^local:text_generation:([^:]*):(.*)$/s;

const modelKey = (text) => (isString(text) ? trim(text) : "");
const providerKey = (text) => modelKey(text).toLowerCase();
const byPair = ({ pair: a }, { pair: b }) => byCodePoint(a.provider, b.provider) || byCodePoint(a.model, b.model);
const names = (model) => ({ runtime_id: model.id, ...model.pair });
const failure = (operation, error, more) => ({ ok: false, operation, error, ...more });

export class Client {
  #lists = new Turns();

  constructor(engine, label = "a runtime in this process") {
    Object.assign(this, { engine, label });
  }

  close() {
    for (const model of this.#locked()) model.lockedBy.delete(this);
  }

  set_model_idle_unload({ seconds }) {
    const ok = this.engine.setIdleUnload(seconds);
    const error = ok ? undefined : "seconds must be null, or a finite number that is not negative";
    return { ok, operation: "set_model_idle_unload", error, idle_unload_s: this.engine.idleUnload };
  }

  set_model_residency_locks({ locks }) {
    const listed = this.#listed(locks ?? []);
    return this.#lists.take(async () => {
      const results = [];
      for (const model of this.#locked().filter((model) => !listed.has(model))) {
        model.lockedBy.delete(this);
        results.push({ ...model.pair, action: "unlocked", ok: true, error: null });
      }
      for (const model of [...listed].sort(byPair)) results.push(await model.turns.take(() => this.#keep(model)));
      return { ok: results.every(({ ok }) => ok), locks: this.#locked().map(({ pair }) => pair), results };
    });
  }

  load_model_residency(params) {
    return this.#inTurn("load", params, { loaded_new: false }, async (model) => {
      const ttl = givenTtl(params);
      const loaded_new = await this.engine.load(model, model.inProcess ? {} : ttl);
      const answer = { loaded_new, runtime: this.#row(model) };
      const given = Object.keys(ttl);
      if (given.length === 0 || (loaded_new && !model.inProcess)) return answer;
      return { ...answer, unsupported_options: given, warnings: [ttlWarning(model, given, this.engine.idleUnload)] };
    });
  }

  unload_model_residency(params) {
    return this.#inTurn("unload", params, { unloaded: false }, async (model) => {
      if (model.lockedBy.size > 0 && !params.force) return this.#lockedUnload(model);
      const unloaded = model.copy !== null;
      await this.engine.unload(model);
      model.lockedBy.delete(this);
      return { unloaded };
    });
  }

  lock_model_residency(params) {
    return this.#inTurn("lock", params, {}, (model) => {
      if (!model.copy) throw new Error("model_not_resident");
      model.lockedBy.add(this);
      return { locked: true, ...names(model) };
    });
  }

  unlock_model_residency(params) {
    return this.#inTurn("unlock", params, {}, (model) => {
      model.lockedBy.delete(this);
      return { locked: false, ...names(model) };
    });
  }

  list_model_residency(params) {
    const [provider, name] = [providerKey(params.provider), modelKey(params.model)];
    const models = [...this.engine.models.values()]
      .filter((model) => model.copy || model.lockedBy.has(this))
      .filter(({ pair }) => (!provider || pair.provider === provider) && (!name || pair.model === name))
      .sort((a, b) => byCodePoint(a.id, b.id));
    return { ok: true, operation: "list_loaded", models: models.map((model) => this.#row(model)) };
  }

  generate(params) {
    const model = this.#named(params.provider, params.model);
    if (!model) throw new Refusal("load_failed", {}, "a call needs a provider and a model");
    return this.engine.generate(model, params.prompt);
  }

  /** Answers an operation on the selected model. An error becomes `ok: false`, with the members of `failed`. */
  async #inTurn(operation, { provider, model: name, runtime_id }, failed, action) {
    const model = this.#named(provider, name) ?? this.#named(...(RUNTIME_ID.exec(runtime_id)?.slice(1) ?? []));
    if (!model) return failure(operation, "name a provider and a model, or a runtime_id", failed);
    try {
      return { ok: true, operation, ...(await model.turns.take(() => action(model))) };
    } catch (error) {
      return failure(operation, error.message, failed);
    }
  }

  #named(provider, name) {
    return providerKey(provider) && modelKey(name) ? this.engine.model(providerKey(provider), modelKey(name)) : null;
  }

  #listed(locks) {
    const pairOf = (entry) => (Array.isArray(entry) && entry.length === 2 ? entry : [entry?.provider, entry?.model]);
    const models = Array.isArray(locks) && locks.map((entry) => this.#named(...pairOf(entry)));
    if (!models || models.includes(null)) throw new Refusal("invalid_locks");
    return new Set(models);
  }

  #locked() {
    return [...this.engine.models.values()].filter((model) => model.lockedBy.has(this)).sort(byPair);
  }

  async #keep(model) {
    try {
      const loaded = await this.engine.load(model);
      const action = loaded ? "loaded_and_locked" : model.lockedBy.has(this) ? "kept" : "locked";
      model.lockedBy.add(this);
      return { ...model.pair, action, ok: true, error: null };
    } catch (error) {
      return { ...model.pair, action: "load_failed", ok: false, error: error.message };
    }
  }

  #lockedUnload(model) {
    const others = [...model.lockedBy].filter((client) => client !== this);
    if (others.length === 0) return failure("unload", "model_locked", { unloaded: false });
    const locked_by = others.map(({ label }) => ({ owner: label, model: model.pair.model }));
    const conflict = { unloaded: false, refused: "model_locked_by_other_client", status_code: 409, locked_by };
    return failure("unload", "another client keeps the model loaded", conflict);
  }

  #row(model) {
    const [resident, locked] = [model.copy !== null, model.lockedBy.has(this)];
    const state = resident ? "provider_loaded" : "provider_not_loaded";
    const row = { task: "text_generation", ...names(model), resident, loaded: resident, state, locked, pinned: locked };
    if (!resident || !model.inProcess) return row;
    return {
      ...row,
      idle_unload_s: this.engine.idleUnload,
      last_used_at: model.lastUsed,
      idle_unload_at: this.engine.deadline(model),
      in_use: model.calls > 0,
      locked_by: [...new Set([...model.lockedBy].map(({ label }) => label))].sort(byCodePoint),
    };
  }
}
