// The engine: the models that are resident, the idle-unload setting, and the sweeper.
import { isNumber, stringify } from "./json.mjs";
import { Refusal } from "./protocol.mjs";

const IN_PROCESS = ["mlx", "huggingface"];
const PROVIDERS = [...IN_PROCESS, "ollama"];

/** Runs actions one at a time, in the order in which they came. */
export class Turns {
  waiting = 0;
  #last = Promise.resolve();

  take(action) {
    this.waiting++;
    const result = this.#last.then(action).finally(() => this.waiting--);
    this.#last = result.catch(() => {});
    return result;
  }
}

class Model {
  copy = null;
  calls = 0;
  lockedBy = new Set();
  /** Whatever loads, unloads or locks the model, or begins a call on it, takes a turn. */
  turns = new Turns();

  constructor(provider, model) {
    this.pair = { provider, model };
    this.id = `local:text_generation:${provider}:${model}`;
    this.inProcess = IN_PROCESS.includes(provider);
  }
}

export class Engine {
  idleUnload = 3600;
  models = new Map();
  #sweeper;
  #idlingOut = new Set();

  constructor(backend, now) {
    Object.assign(this, { backend, now });
    this.#startSweeper();
  }

  close() {
    clearInterval(this.#sweeper);
  }

  model(provider, name) {
    const key = stringify([provider, name]);
    if (!this.models.has(key)) this.models.set(key, new Model(provider, name));
    return this.models.get(key);
  }

  /** Whether the setting was accepted. */
  setIdleUnload(seconds) {
    if (seconds !== null && !(isNumber(seconds) && seconds >= 0 && Number(seconds) < Infinity)) return false;
    const period = this.#period();
    this.idleUnload = Number(seconds) || null;
    if (this.#period() !== period) this.#startSweeper(); // Otherwise frequent setters would put every sweep off.
    return true;
  }

  /** Whether a load was needed. The caller has the model's turn. */
  async load(model, options = {}) {
    if (model.copy) return false;
    try {
      if (!PROVIDERS.includes(model.pair.provider)) throw new Error(`unknown provider ${model.pair.provider}`);
      model.copy = await this.backend.load(model.pair.provider, model.pair.model, options);
    } catch (error) {
      throw new Refusal("load_failed", {}, error.message);
    }
    model.lastUsed = this.now();
    return true;
  }

  /** The caller has the model's turn. */
  async unload(model) {
    if (model.calls > 0) throw new Error("a call is running on the model");
    await model.copy?.unload();
    model.copy = null;
  }

  async generate(model, prompt) {
    await model.turns.take(async () => {
      await this.load(model);
      model.calls++;
      model.lastUsed = this.now();
    });
    try {
      return await model.copy.generate(prompt);
    } catch (error) {
      throw new Refusal("call_failed", {}, error.message);
    } finally {
      model.calls--;
      model.lastUsed = this.now();
    }
  }

  deadline(model) {
    const idle = model.copy && model.inProcess && model.calls === 0 && model.lockedBy.size === 0;
    return idle && this.idleUnload ? model.lastUsed + this.idleUnload : null;
  }

  async sweep() {
    for (const model of this.models.values()) {
      if (model.turns.waiting > 0 || !this.#isDue(model)) continue;
      const unload = model.turns
        .take(() => this.#isDue(model) && this.unload(model))
        .catch((error) => console.error(`${model.id} stays loaded: ${error.message}`))
        .finally(() => this.#idlingOut.delete(unload));
      this.#idlingOut.add(unload);
    }
    await Promise.all(this.#idlingOut);
  }

  #isDue(model) {
    return this.now() >= (this.deadline(model) ?? Infinity);
  }

  #period() {
    return Math.min(Math.max((this.idleUnload ?? Infinity) / 4, 1), 60);
  }

  #startSweeper() {
    clearInterval(this.#sweeper);
    this.#sweeper = setInterval(() => this.sweep(), this.#period() * 1000);
  }
}
