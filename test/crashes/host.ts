import { randomUUID } from "node:crypto";
import { RECALL } from "../../commands/memory.ts";
import { toolSubject } from "../../commands/tool.ts";
import { UNTIL_TOOL } from "../../commands/until.ts";
import { WEBHOOK } from "../../commands/webhook.ts";
import type { Commit } from "../../events/commit.ts";
import { localBus } from "../../infra/bus/local.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { type Clock, sleep } from "../../infra/clock/port.ts";
import type { Log } from "../../infra/log/port.ts";
import type { Presence } from "../../infra/presence/port.ts";
import { openSqliteViews } from "../../infra/views/sqlite.ts";
import { openTroupe, type Troupe } from "../../services/system/troupe.ts";
import { scriptedModel } from "../support/scripted-model.ts";
import { roleOf } from "./model.ts";
import type { Scenario } from "./scenario.ts";
import type { World } from "./world.ts";

const REPLY_TIME = 100;
const REAL_SUBJECTS = [WEBHOOK, toolSubject(UNTIL_TOOL), toolSubject("write_file"), RECALL];

const never = () => new Promise<never>(() => {});

export interface Hooks {
  /** Whether the host dies over the commit of this number, and if so on which side of the write. */
  deathAt(count: number): "before" | "after" | undefined;
  /** The host hears that its commit is on disk only once this has resolved. */
  onCommitted(commit: Commit, count: number): Promise<void>;
}

/** The real system. Once it is dead, its clock stops and it neither reaches the log nor hears from it. */
export class Host {
  troupe!: Troupe;
  isDead = false;
  readonly #world: World;
  readonly #hooks: Hooks;
  readonly #views = openSqliteViews(":memory:");
  readonly #death = new AbortController();

  readonly death = new Promise<undefined>((resolve) => {
    this.#death.signal.addEventListener("abort", () => resolve(undefined));
  });

  readonly #clock: Clock = {
    now: () => this.#world.clock.now(),
    after: (milliseconds, task) => this.#world.clock.after(milliseconds, () => this.isDead || task()),
  };

  constructor(world: World, hooks: Hooks) {
    this.#world = world;
    this.#hooks = hooks;
  }

  async start({ roles = {}, start }: Scenario, dir: string, webhook: string | undefined) {
    const clock = this.#clock;
    const { connect } = scriptedModel(async (request) => {
      this.#world.requests.push(request);
      await sleep(clock, REPLY_TIME);
      return roles[roleOf(request)](request);
    });

    this.troupe = await openTroupe({
      dir,
      env: { TROUPE_MODEL: "script/test", TROUPE_WEBHOOK: webhook, PATH: process.env.PATH },
      drives: start ? "own" : "all",
      plugins: this.#world.outside.toolsOn(clock),
      adapters: { log: this.#log(), views: this.#views, bus: this.#bus(), presence: alone(), clock, connect },
    });
  }

  /** Resumes a run and follows it, as `troupe resume` does. */
  async takeUp(id: string) {
    const run = await this.troupe.resume(id);

    run.result({ until: "end", signal: this.#death.signal }).catch((error) => {
      if (!this.isDead) throw error;
    });
  }

  crash() {
    this.isDead = true;
    this.#death.abort();
  }

  dispose() {
    this.crash();
    return this.#views.close();
  }

  #bus(): Bus {
    const bus = localBus();
    const { realCalls } = this.#world;

    return {
      serve: (subject, handler) => bus.serve(subject, handler),
      isServed: (subject) => bus.isServed(subject),
      publish: (topic, message) => bus.publish(topic, message),
      subscribe: (topic, listener) => bus.subscribe(topic, listener),

      request: <Reply>(...given: Parameters<Bus["request"]>) => {
        if (this.isDead) return never();

        const reply = bus.request<Reply>(...given);
        if (!REAL_SUBJECTS.includes(given[0])) return reply;

        // A recall reads the log, which never answers a dead host.
        const ended = Promise.race([reply.catch(() => {}), this.death]).then(() => realCalls.delete(ended));
        realCalls.add(ended);
        return reply;
      },
    };
  }

  #log(): Log {
    const world = this.#world;
    const { log } = world;
    const ask = <Answer>(question: () => Promise<Answer>) => (this.isDead ? never() : question());

    const append: Log["append"] = async (commit, blobs) => {
      const count = ++world.appends;
      const death = this.#hooks.deathAt(count);
      if (death) this.crash();
      if (death === "before") return never();

      const appended = await log.append(commit, blobs);
      if (appended.ok) await this.#hooks.onCommitted(commit, count);
      return ask(async () => appended);
    };

    return {
      id: log.id,
      append: (...given) => ask(() => append(...given)),
      erase: (...given) => ask(() => log.erase(...given)),
      read: (...given) => ask(() => log.read(...given)),
      readAll: (...given) => ask(() => log.readAll(...given)),
      head: () => ask(() => log.head()),
      blob: (...given) => ask(() => log.blob(...given)),
      close: async () => {},

      watch: (listener) => {
        const stop = log.watch(listener);
        void this.death.then(stop);
        return stop;
      },
    };
  }
}

/** Only one host lives at a time. */
function alone(): Presence {
  const host = randomUUID();
  return { host, announce() {}, close() {}, check: (other) => (other === host ? "alive" : "dead") };
}
