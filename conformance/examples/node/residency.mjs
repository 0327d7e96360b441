// The host, which replays the settings after a restart, and the methods of the residency profile.
import { Client } from "./client.mjs";
import { Engine, Turns } from "./engine.mjs";
import { scaffoldFor } from "./residency_scaffold.mjs";

const wasAccepted = (answer) => answer.ok || "results" in answer;

class Host {
  /** For each setter, the params of its last accepted call, and of the unchecked ones since. */
  #recorded = new Map([["set_model_idle_unload", []], ["set_model_residency_locks", []]]);
  #clients = new Map();
  #restarts = new Turns();

  constructor(backend, now = () => Date.now() / 1000) {
    Object.assign(this, { backend, now, engine: new Engine(backend, now) });
  }

  async sweep() {
    await this.engine?.sweep();
  }

  close() {
    this.engine?.close();
    this.engine = null;
    this.#clients.clear();
  }

  stop() {
    this.close();
    this.backend.loseCopies();
  }

  restart() {
    return this.#restarts.take(async () => {
      this.stop();
      this.engine = new Engine(this.backend, this.now);
      for (const [setter, calls] of this.#recorded) {
        for (const params of calls.toReversed()) if (await this.#replay(setter, params)) break;
      }
    });
  }

  async request(method, params) {
    if (this.#restarts.waiting > 0) await this.#restarts.take(() => {});
    const isRecorded = this.#recorded.has(method) && params.client === undefined;
    if (isRecorded && !this.engine) return void this.#recorded.get(method).push(params);
    const answer = await this.#client(params.client)[method](params);
    if (isRecorded && wasAccepted(answer)) this.#recorded.set(method, [params]);
    return answer;
  }

  closeClient(name) {
    this.#clients.get(name)?.close();
    this.#clients.delete(name);
  }

  /** Whether the new client accepted the call. */
  async #replay(setter, params) {
    try {
      return wasAccepted(await this.#client()[setter](params));
    } catch {
      return false;
    }
  }

  #client(name) {
    if (!this.engine) throw new Error("the host is stopped");
    if (!this.#clients.has(name)) this.#clients.set(name, new Client(this.engine, name?.split("#")[0]));
    return this.#clients.get(name);
  }
}

const scaffold = scaffoldFor(Host);
const relayed = (method) => scaffold.withRuntime((params, host) => host.request(method, params));

export const methods = {
  set_model_idle_unload: relayed("set_model_idle_unload"),
  set_model_residency_locks: relayed("set_model_residency_locks"),
  load_model_residency: relayed("load_model_residency"),
  unload_model_residency: relayed("unload_model_residency"),
  lock_model_residency: relayed("lock_model_residency"),
  unlock_model_residency: relayed("unlock_model_residency"),
  list_model_residency: relayed("list_model_residency"),
  "residency.generate": relayed("generate"),
  "residency.close_client": scaffold.withRuntime(({ client }, host) => host.closeClient(client)),
  "residency.stop_host": scaffold.withRuntime((_, host) => host.stop()),
  "residency.restart_host": scaffold.withRuntime((_, host) => host.restart()),
  "residency.reset": scaffold.residencyReset,
  "residency.script": scaffold.residencyScript,
  "residency.begin_call": scaffold.residencyBeginCall,
  "residency.end_call": scaffold.residencyEndCall,
  "residency.start": scaffold.residencyStart,
  "residency.poll": scaffold.residencyPoll,
  "residency.backend": scaffold.residencyBackend,
  "residency.move_clock": scaffold.residencyMoveClock,
  "residency.elapse": scaffold.residencyElapse,
};
