import type { CommandLetter } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { CANCEL } from "../../commands/run.ts";
import { didYouMean } from "../../commands/suggestion.ts";
import { escapeName, idOf, isWithin, rootOf } from "../../events/address.ts";
import { isEnding } from "../../events/run.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Presence } from "../../infra/presence/port.ts";
import type { Kernel } from "../kernel/kernel.ts";
import { ACTORS } from "../projections/actors.ts";
import { type Line, MESSAGES } from "../projections/messages.ts";
import type { Projector } from "../projections/projector.ts";
import { RUNS, type RunRow } from "../projections/runs.ts";
import type { Requests } from "./requests.ts";
import { type Activity, hasEnded, type RunSummary, summarise } from "./summary.ts";

const MOST_SUGGESTED = 100;

/** A row of `agent_runs`. */
export type AgentRun = RunRow & { conversation: Line[] };

interface Parts {
  projector: Projector;
  requests: Requests;
  kernel: Kernel;
  presence: Presence;
  clock: Clock;
}

/** Answers questions about runs from the views, brought up to date first. Streams name the runs here. */
export class Runs {
  readonly #parts: Parts;
  readonly #views: Projector;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#views = parts.projector;
  }

  /** Finds a run by the id that a user knows it by. */
  async find(id: string): Promise<RunRow> {
    await this.#views.catchUp();

    const run = (await this.#row(escapeName(id))) ?? (await this.#row(id));
    if (run) return run;

    const recent = (await this.#roots(MOST_SUGGESTED)).map((row) => idOf(row.id));
    const remedy = didYouMean(id, recent) ?? ' "troupe runs" lists the runs of this folder.';
    throw new Problem("not_found", `There is no run "${id}".${remedy}`);
  }

  /** The newest first. */
  async list(limit: number | undefined): Promise<RunSummary[]> {
    await this.#views.catchUp();
    return Promise.all((await this.#roots(limit)).map(({ id }) => this.#summary(id)));
  }

  async summary(stream: string): Promise<RunSummary> {
    await this.#views.catchUp();
    return this.#summary(stream);
  }

  /** A run and all below it, in the order that they started. */
  async agentRuns(stream: string): Promise<AgentRun[]> {
    await this.#views.catchUp();

    return Promise.all(
      (await this.#tree(stream)).map(async (run) => {
        const messages = await this.#views.select(MESSAGES, { where: { run: run.id }, orderBy: "version" });
        return { ...run, conversation: messages.map(({ message }) => message) };
      }),
    );
  }

  /** A quick look, for those who only wait. A run that has ended or is quarantined is still. */
  async activity(stream: string): Promise<Activity> {
    await this.#views.catchUp();

    const activity = await this.#activity(stream);
    if (activity === "still") return activity;

    const [actor] = await this.#views.select(ACTORS, { where: { id: stream } });
    const isOver = isEnding(actor?.state) || (await this.#quarantined(stream)).length > 0;
    return isOver ? "still" : activity;
  }

  /** Makes this process drive a tree, unless a live one already does. */
  async driveIfAbandoned(stream: string): Promise<void> {
    if ((await this.activity(stream)) === "abandoned") this.drive(stream);
  }

  /** False if this process drives nothing. */
  drive(stream: string): boolean {
    const { kernel } = this.#parts;

    kernel.drive(rootOf(stream));
    kernel.sweep();
    return kernel.drives(rootOf(stream));
  }

  /** Lifts each quarantine in a tree. It rejects if today's code still does not fit one. */
  async liftQuarantines(stream: string): Promise<void> {
    const { kernel } = this.#parts;

    for (const { id, kind } of await this.#quarantined(stream)) {
      const above = (await this.#tree(rootOf(id))).filter((run) => isWithin(id, run.id));
      const cancel: CommandLetter = { type: "command", stream: id, kind, command: CANCEL };

      // A cancel that could not reach it joins the same commit, before it can start anything.
      kernel.drive(rootOf(id));
      await Promise.all([
        kernel.resume(id),
        above.some(({ status }) => status === "cancelling") && kernel.receive(cancel),
      ]);
    }
  }

  /** Work is looked at before results, so that a run which moves in between is never taken to be at rest. */
  async #summary(stream: string): Promise<RunSummary> {
    const activity = await this.#activity(stream);
    const tree = await this.#tree(stream);
    const run = tree.find(({ id }) => id === stream);
    if (!run) throw new Problem("not_found", `There is no run "${idOf(stream)}".`);

    const isMine = activity === "abandoned" && this.#parts.kernel.drives(rootOf(stream));
    return summarise(
      run,
      tree,
      hasEnded(run) ? [] : await this.#parts.requests.open(stream),
      isMine ? "driven" : activity,
    );
  }

  async #activity(stream: string): Promise<Activity> {
    const { clock, presence, kernel } = this.#parts;
    const rows = await this.#views.select(ACTORS, { where: { root: rootOf(stream), wake: { atMost: clock.now() } } });
    const owners = new Set(rows.filter(({ id }) => isWithin(id, stream)).map(({ owner }) => owner));

    const isAtWork = (owner: string | null): boolean =>
      owner === presence.host ? kernel.drives(rootOf(stream)) : owner !== null && presence.check(owner) === "alive";

    if (owners.size === 0) return "still";
    return [...owners].some(isAtWork) ? "driven" : "abandoned";
  }

  async #row(stream: string): Promise<RunRow | undefined> {
    return (await this.#views.select(RUNS, { where: { id: stream } }))[0];
  }

  #roots(limit: number | undefined): Promise<RunRow[]> {
    return this.#views.select(RUNS, { where: { parent: null }, orderBy: "position", descending: true, limit });
  }

  async #tree(stream: string): Promise<RunRow[]> {
    const rows = await this.#views.select(RUNS, { where: { root: rootOf(stream) }, orderBy: "position" });
    return rows.filter(({ id }) => isWithin(id, stream));
  }

  async #quarantined(stream: string): Promise<RunRow[]> {
    const rows = await this.#views.select(RUNS, { where: { root: rootOf(stream), status: "quarantined" } });
    return rows.filter(({ id }) => isWithin(id, stream));
  }
}
