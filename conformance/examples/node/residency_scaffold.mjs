// The scripted backend and clock, and the methods that drive them. The greeting must claim `clock`.
import { EventEmitter, once } from "node:events";
import { call } from "./protocol.mjs";
import { byCodePoint } from "./terms.mjs";

class Backend extends EventEmitter {
  script = new Map();
  copies = new Set();
  held = [];
  counts = { loads: 0, options: {}, doubled: 0, interrupted: 0 };

  async load(provider, model, options = {}) {
    const copy = new Copy(this, `${provider}/${model}`);
    this.counts.loads++;
    this.counts.options = options;
    if ([...this.copies].some(({ name }) => name === copy.name)) this.counts.doubled++;
    this.copies.add(copy);
    try {
      await this.perform(`load ${copy.name}`);
    } catch (error) {
      this.copies.delete(copy);
      throw error;
    }
    return copy;
  }

  /** As the death of the host's process would. */
  loseCopies() {
    this.copies.clear();
  }

  /** Work, wait or fail, as the script says. */
  async perform(operation) {
    while (this.script.get(operation) === "hold") {
      this.held.push(operation);
      this.emit(`holding ${operation}`);
      await once(this, "directed");
      this.held.splice(this.held.indexOf(operation), 1);
    }
    if (this.script.get(operation) === "fail") throw new Error("scripted failure");
  }

  direct(operation, to) {
    this.script.set(operation, to);
    this.emit("directed");
  }

  report() {
    const copies = [...this.copies].map(({ name }) => name);
    return { copies: copies.sort(byCodePoint), held: [...this.held].sort(byCodePoint), ...this.counts };
  }
}

class Copy {
  calls = 0;
  going = false;

  constructor(backend, name) {
    Object.assign(this, { backend, name });
  }

  async generate(prompt) {
    if (this.going) this.backend.counts.interrupted++;
    this.calls++;
    await this.backend.perform(`call ${prompt}`).finally(() => this.calls--);
    return this.name;
  }

  async unload() {
    this.backend.counts.interrupted += this.calls;
    this.going = true;
    try {
      await this.backend.perform(`unload ${this.name}`);
    } catch (error) {
      this.going = false;
      throw error;
    }
    this.backend.copies.delete(this);
  }
}

/** A call that runs on while other requests are answered. */
function start(method, params) {
  const task = { done: false, result: call(method, params) };
  const end = () => (task.done = true);
  task.result.then(end, end);
  return task;
}

export function scaffoldFor(Runtime) {
  let backend, runtime, time, tasks, calls;
  return {
    withRuntime: (rule) => (params) => rule(params, runtime),

    residencyReset({ real_clock }) {
      runtime?.close();
      backend?.script.clear();
      backend?.emit("directed");
      [backend, time, tasks, calls] = [new Backend().setMaxListeners(0), 1_000_000_000, new Map(), new Map()];
      runtime = real_clock ? new Runtime(backend) : new Runtime(backend, () => time);
    },

    residencyScript({ operation, to }) {
      backend.direct(operation, to);
    },

    async residencyBeginCall(params) {
      const running = once(backend, `holding call ${params.call}`);
      backend.direct(`call ${params.call}`, "hold");
      calls.set(params.call, start("residency.generate", { ...params, prompt: params.call }));
      await Promise.race([running, calls.get(params.call).result]);
    },

    residencyEndCall({ call, fail }) {
      backend.direct(`call ${call}`, fail ? "fail" : "work");
      return calls.get(call).result;
    },

    residencyStart({ task, method, params }) {
      tasks.set(task, start(method, params));
    },

    async residencyPoll({ task }) {
      const { done, result } = tasks.get(task);
      return done ? { done, result: await result } : { done };
    },

    residencyBackend: () => backend.report(),

    residencyMoveClock({ seconds }) {
      time += Number(seconds);
    },

    async residencyElapse({ seconds }) {
      await runtime.sweep();
      time += Number(seconds);
      await runtime.sweep();
      return backend.report();
    },
  };
}
