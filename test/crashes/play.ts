// One scenario from start to rest, with at most one disturbance.
import { idOf, rootOf } from "../../events/address.ts";
import type { Commit } from "../../events/commit.ts";
import { RUN_KINDS } from "../../events/run.ts";
import type { RunSummary } from "../../services/runs/summary.ts";
import { listen } from "../support/model-server/loopback.ts";
import { settle } from "../support/virtual-clock.ts";
import { type Hooks, Host } from "./host.ts";
import { Person, type Sent } from "./person.ts";
import { cancel, RUN, type Scenario, say } from "./scenario.ts";
import { World } from "./world.ts";

/** No scenario has work beyond this, but for a schedule's next year. */
const HORIZON = 700_000;
/** Turns of the event loop, in which a command gets to its mailbox, or one commit leads to the next. */
const HEAD_START = 3;

export const STRAY_MESSAGE = "Also this";

/** What happens at the commit of number `at`. A command is sent once that is on disk. */
export interface Disturbance {
  at: number;
  crash?: "before" | "after";
  /** The next host dies in the same way, over its first commit. */
  isRepeated?: boolean;
  /** `cancel child` is for whichever run made the commit. */
  send?: "cancel" | "cancel child" | "message";
}

export interface Outcome {
  world: World;
  runs: RunSummary[];
  sent: Sent[];
  /** The lines of each run. */
  exports: Iterable<string>[];
}

export async function play(scenario: Scenario, dir: string, disturbance?: Disturbance): Promise<Outcome> {
  const stage = new Stage(scenario, dir, disturbance);

  const webhook = scenario.hasWebhook
    ? await listen(({ body }) => {
        stage.world.posts.push(body);
        return { status: 200, headers: { connection: "close" }, writes: [] };
      })
    : undefined;

  try {
    return await stage.run(webhook?.url);
  } finally {
    await Promise.all([stage.dispose(), webhook?.close()]);
  }
}

class Stage implements Hooks {
  readonly world = new World();
  readonly #scenario: Scenario;
  readonly #dir: string;
  readonly #disturbance: Disturbance | undefined;
  readonly #person: Person;
  readonly #cues: Set<NonNullable<Scenario["cues"]>[number]>;
  #host!: Host;

  constructor(scenario: Scenario, dir: string, disturbance: Disturbance | undefined) {
    this.#scenario = scenario;
    this.#dir = dir;
    this.#disturbance = disturbance;
    this.#person = new Person(scenario, this.world);
    this.#cues = new Set(scenario.cues);
  }

  /** Time moves only when neither the host nor the person has anything to do. */
  async run(webhook: string | undefined): Promise<Outcome> {
    const { world } = this;
    let runs: RunSummary[] = [];
    let seen = -1;

    world.clock.after(HORIZON, () => {});
    if (this.#scenario.start) this.#person.intend(this.#scenario.start);

    for (;;) {
      if (!this.#host || this.#host.isDead) await this.#open(webhook);
      await this.#rest();
      if (this.#host.isDead) continue;

      if (seen < world.appends) {
        seen = world.appends;
        runs = (await Promise.race([this.#host.troupe.runs(), this.#host.death])) ?? [];
        if (runs.map((run) => this.#person.consider(run)).includes(true) || seen < world.appends) continue;
      }

      if (!this.#hasWork() || world.clock.elapsed >= HORIZON) {
        const recordings = await Promise.all(runs.map(({ id }) => this.#host.troupe.recording(id)));
        return { world, runs, sent: this.#person.sent, exports: recordings.map((recording) => recording.export()) };
      }
      world.clock.step();
    }
  }

  async dispose() {
    await this.#host?.dispose();
    await this.world.log.close();
  }

  deathAt(count: number) {
    const { at = 0, crash, isRepeated } = this.#disturbance ?? {};

    return count === at || (isRepeated && count === at + 1) ? crash : undefined;
  }

  async onCommitted(commit: Commit, count: number) {
    this.world.commits.push(commit);

    const commands = [...this.#cues].filter((cue) => cue.on(commit) && this.#cues.delete(cue)).map(({ send }) => send);
    const stray = count === this.#disturbance?.at && this.#disturbance.send;
    if (stray === "message") commands.push(say(STRAY_MESSAGE));
    if (stray === "cancel") commands.push(cancel(this.#roots().at(-1) ?? RUN));
    if (stray === "cancel child") commands.push(cancel(idOf(commit.stream)));
    if (commands.length === 0) return;

    for (const command of commands) this.#person.intend(command);
    void this.#person.sendTo(this.#host);
    await settle(HEAD_START - 1);
  }

  async #open(webhook: string | undefined) {
    await this.#host?.dispose();

    const host = new Host(this.world, this);
    this.#host = host;
    await host.start(this.#scenario, this.#dir, webhook);

    await this.#person.sendTo(host);
    for (const id of this.#roots()) if (!host.isDead) await Promise.race([host.takeUp(id), host.death]);
  }

  async #rest() {
    const { world } = this;

    for (let seen = -1; seen < world.appends || world.realCalls.size > 0; await settle(HEAD_START + 1)) {
      seen = world.appends;
      await Promise.allSettled(world.realCalls);
      await this.#person.sendTo(this.#host);
    }
  }

  /** The runs that were started from outside, oldest first. */
  #roots() {
    const runs = this.world.commits.filter(({ kind }) => RUN_KINDS.includes(kind));
    return [...new Set(runs.map(({ stream }) => idOf(rootOf(stream))))];
  }

  #hasWork() {
    const { commits, clock } = this.world;
    const last = new Map(commits.map(({ stream, wake }) => [stream, wake]));
    return [...last.values()].some((wake) => wake !== undefined && wake < clock.now() + HORIZON);
  }
}
