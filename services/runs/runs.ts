import { isProblem, Problem } from "../../commands/problem.ts";
import { didYouMean } from "../../commands/suggestion.ts";
import { escapeName, idOf, isInRun, isWithin, rootOf } from "../../events/address.ts";
import { isEnding } from "../../events/run.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Cluster } from "../../infra/cluster/port.ts";
import { isErased, type Log } from "../../infra/log/port.ts";
import type { Presence } from "../../infra/presence/port.ts";
import type { Kernel } from "../kernel/kernel.ts";
import { ACTORS } from "../projections/actors.ts";
import { MESSAGES } from "../projections/messages.ts";
import { PAUSES } from "../projections/pauses.ts";
import type { Projector } from "../projections/projector.ts";
import { RUNS, type RunRow } from "../projections/runs.ts";
import { type AgentRun, agentRunOf } from "./agent-run.ts";
import { hostWaitsOf } from "./hosts.ts";
import { candidatesOf, checkedQuery, hasStatus, type RunQuery } from "./listing.ts";
import { queuedRun, refusedStart } from "./queued.ts";
import type { Requests } from "./requests.ts";
import { checkSameLog } from "./same-log.ts";
import { type Activity, hasEnded, type RunSummary, summarise, type Work } from "./summary.ts";
import { needsPerson, pauseWait, requestWait, type Wait } from "./waits.ts";

const MOST_SUGGESTED = 100;
const MOST_ASKING = 2000;
/** How many runs are summarised at once. */
const PAGE = 200;

interface Parts {
  projector: Projector;
  requests: Requests;
  kernel: Kernel;
  presence: Presence;
  clock: Clock;
  log: Log;
  cluster: Cluster | undefined;
}

/** Answers questions about runs from the views, brought up to date first. Streams name the runs here. */
export class Runs {
  readonly #parts: Parts;
  readonly #views: Projector;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#views = parts.projector;
  }

  /** Finds a run by the id that a user knows it by. In a cluster, its start may still be queued. */
  async find(id: string): Promise<Pick<RunRow, "id" | "kind">> {
    const run = await this.#locate(id, [escapeName(id), id]);
    return "root" in run ? run : { id: escapeName(id), kind: run.kind };
  }

  /** The run that started another, if a run did. */
  async parentOf(stream: string): Promise<string | undefined> {
    return (await this.#currentRow([stream]))?.parent ?? undefined;
  }

  /** The agent or workflow that a root runs, or that ran what it undoes. A start that is only queued may be refused. */
  async nameOf(root: string): Promise<{ name: string; isCommitted: boolean }> {
    const run = await this.#locate(idOf(root), [root]);

    if (!("root" in run)) return { name: run.name, isCommitted: false };
    return run.kind === "undo" ? this.nameOf(escapeName(run.task ?? "")) : { name: run.agent, isCommitted: true };
  }

  /** The newest first, of those whose streams `isShown` lets through. */
  async list(given: RunQuery, isShown?: (stream: string) => Promise<boolean>): Promise<RunSummary[]> {
    const query = checkedQuery(given);
    const { limit = Number.POSITIVE_INFINITY, status } = query;
    const candidates = candidatesOf(query, this.#parts.clock.now());
    const listed: RunSummary[] = [];

    await this.#views.catchUp();
    let after = query.after === undefined ? undefined : await this.#bookmark(query.after);

    for (let size = Math.min(limit, PAGE); listed.length < limit; size = PAGE) {
      const rows = await this.#views.select(RUNS, { ...candidates, after, limit: size });
      const verdicts = isShown && (await Promise.all(rows.map(({ id }) => isShown(id))));
      const shown = rows.filter((_, at) => verdicts?.[at] ?? true);
      listed.push(...(await this.#summaries(shown)).filter((run) => hasStatus(run, status)));

      if (rows.length < size) break;
      after = rows.at(-1);
    }
    return listed.slice(0, limit);
  }

  /** The runs in whose trees anything waits for a person, oldest first. The pause of a chat does not count. */
  async asking(limit: number, isShown: (stream: string) => Promise<boolean>): Promise<RunSummary[]> {
    await this.#views.catchUp();

    const rows = await Promise.all(
      [
        { status: "waiting", open_requests: { atLeast: 1 } },
        { status: "cancelling", open_requests: { atLeast: 1 } },
        { status: "waiting", shortfall: { isSet: true as const } },
      ].map((where) => this.#views.select(RUNS, { where, orderBy: "position", limit: MOST_ASKING })),
    );

    const tops = new Set<string>();
    for (const row of rows.flat().sort((a, b) => a.started_at - b.started_at)) {
      // A run that one of the project's own actors started is the top of its tree.
      const top = isInRun(row.root) ? row.root : row.id.split("/", 2).join("/");
      if (row.kind !== "conversation" && tops.size < limit && (await isShown(top))) tops.add(top);
    }

    const summaries = await this.#summaries([...tops].map((id) => ({ id })));
    return summaries.filter(({ waiting }) => waiting.some(needsPerson));
  }

  async summary(stream: string): Promise<RunSummary> {
    const run = await this.#locate(idOf(stream), [stream]);
    return "root" in run ? this.#summary(stream) : run;
  }

  /** A run and all below it, in the order that they started. */
  async agentRuns(stream: string): Promise<AgentRun[]> {
    await this.#views.catchUp();

    return Promise.all(
      (await this.#tree(stream)).map(async (run) => {
        const messages = await this.#views.select(MESSAGES, { where: { run: run.id }, orderBy: "version" });
        return agentRunOf(
          run,
          messages.map(({ message }) => message),
        );
      }),
    );
  }

  /** A quick look, for those who only wait. A run that has ended or is quarantined is still. */
  async activity(stream: string, horizon?: number): Promise<Activity> {
    await this.#views.catchUp();

    const { activity } = await this.#work(stream, horizon);
    if (activity === "still") return activity;

    const [actor] = await this.#views.select(ACTORS, { where: { id: stream } });
    const isOver = isEnding(actor?.state) || (await this.isQuarantined(stream));
    return isOver ? "still" : activity;
  }

  /** The hosts that any actor's tree is waiting for, as `troupe host --actors` names them. */
  async lacking(stream: string): Promise<string[]> {
    if (!this.#parts.cluster) return [];

    await this.#views.catchUp();
    return (await this.#work(stream)).lacking.map(({ id }) => id);
  }

  /** Makes this process drive a tree, unless a live one already does. A timer that is not yet due is work too. */
  async driveIfAbandoned(stream: string): Promise<void> {
    if ((await this.activity(stream, Number.MAX_SAFE_INTEGER)) === "abandoned") this.drive(stream);
  }

  /** False if this process drives nothing. */
  drive(stream: string): boolean {
    const { kernel } = this.#parts;

    kernel.drive(rootOf(stream));
    kernel.sweep();
    return kernel.drives(rootOf(stream));
  }

  async isQuarantined(stream: string): Promise<boolean> {
    const rows = await this.#views.select(RUNS, { where: { root: rootOf(stream), status: "quarantined" } });
    return rows.some(({ id }) => isWithin(id, stream));
  }

  /** A run's row, or else the summary of its queued start. The start may be committed between the two looks. */
  async #locate(id: string, streams: string[]): Promise<RunRow | RunSummary> {
    const { cluster, clock } = this.#parts;

    const run =
      (await this.#currentRow(streams)) ??
      (cluster && ((await queuedRun(cluster, id, clock.now())) ?? (await this.#currentRow(streams))));
    if (run) return run;

    // A client that came before the first host could not be checked then.
    if (cluster) await checkSameLog(cluster, this.#parts.log);

    for (const stream of streams) {
      if (await isErased(this.#parts.log, stream)) throw new Problem("not_found", `Run "${id}" was forgotten.`);
    }

    const recent = (await this.#roots(MOST_SUGGESTED)).map((row) => idOf(row.id));
    const remedy = didYouMean(id, recent) ?? ` "troupe runs" lists the runs of this ${cluster ? "cluster" : "folder"}.`;
    throw (
      (cluster && (await refusedStart(cluster, id))) ?? new Problem("not_found", `There is no run "${id}".${remedy}`)
    );
  }

  async #bookmark(id: string): Promise<RunRow> {
    const row = await this.#currentRow([escapeName(id), id]);
    if (row) return row;

    throw new Problem("not_found", `There is no run "${id}" to list after. Give the last id of the page before.`);
  }

  /** A run may be erased while it is being listed. */
  async #summaries(rows: Pick<RunRow, "id">[]): Promise<RunSummary[]> {
    const unlessGone = (error: unknown): Promise<[]> | [] =>
      isProblem(error, "not_found") ? [] : Promise.reject(error);
    return (await Promise.all(rows.map(({ id }) => this.#summary(id).catch(unlessGone)))).flat();
  }

  /** Work is looked at before results, so that a run which moves in between is never taken to be at rest. */
  async #summary(stream: string): Promise<RunSummary> {
    const work = await this.#work(stream);
    const tree = await this.#tree(stream);
    const run = tree.find(({ id }) => id === stream);
    if (!run) throw new Problem("not_found", `There is no run "${idOf(stream)}".`);

    const isMine = work.activity === "abandoned" && this.#parts.kernel.drives(rootOf(stream));
    const open = hasEnded(run) ? [] : await this.#openWaits(stream, tree);
    return summarise(run, tree, open, isMine ? { ...work, activity: "driven" } : work);
  }

  async #openWaits(stream: string, tree: RunRow[]): Promise<Wait[]> {
    const requests = await this.#parts.requests.open(stream);
    const where = { root: rootOf(stream), status: "open" };
    const pauses = tree.some((run) => run.open_pauses > 0)
      ? await this.#views.select(PAUSES, { where, orderBy: "until" })
      : [];

    return [...requests.map(requestWait), ...pauses.filter(({ run }) => isWithin(run, stream)).map(pauseWait)];
  }

  async #work(stream: string, horizon = this.#parts.clock.now()): Promise<Work> {
    const { presence, kernel, cluster } = this.#parts;
    const rows = await this.#views.select(ACTORS, { where: { root: rootOf(stream), wake: { atMost: horizon } } });
    const due = rows.filter(({ id }) => isWithin(id, stream));

    // In a cluster nothing is abandoned: work is taken up by itself, as soon as there is a host for it.
    if (cluster) {
      const waits = due.map((actor) => (cluster.outage ? [] : hostWaitsOf(actor, cluster.bus)));
      const lacking = [...new Map(waits.flat().map((wait) => [wait.id, wait])).values()];
      const hosts = [...new Set(due.flatMap(({ owner }) => owner ?? []))];

      return { activity: waits.every(({ length }) => length > 0) ? "still" : "driven", lacking, hosts };
    }

    const isAtWork = (owner: string | null): boolean =>
      owner === presence.host ? kernel.drives(rootOf(stream)) : owner !== null && presence.check(owner) === "alive";

    const owners = [...new Set(due.map(({ owner }) => owner))];
    if (owners.length === 0) return { activity: "still", lacking: [] };
    return { activity: owners.some(isAtWork) ? "driven" : "abandoned", lacking: [] };
  }

  async #currentRow(streams: string[]): Promise<RunRow | undefined> {
    await this.#views.catchUp();

    for (const id of new Set(streams)) {
      const [row] = await this.#views.select(RUNS, { where: { id } });
      if (row) return row;
    }
  }

  #roots(limit: number): Promise<RunRow[]> {
    return this.#views.select(RUNS, { where: { parent: null }, orderBy: "position", descending: true, limit });
  }

  async #tree(stream: string): Promise<RunRow[]> {
    const rows = await this.#views.select(RUNS, { where: { root: rootOf(stream) }, orderBy: "position" });
    return rows.filter(({ id }) => isWithin(id, stream));
  }
}
