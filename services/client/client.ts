import type { TokenRequest } from "../../commands/keyring.ts";
import type { SearchResult } from "../../commands/knowledge.ts";
import { Problem } from "../../commands/problem.ts";
import type { Accepted } from "../../commands/reply.ts";
import { type StartOptions, startOf } from "../../commands/start.ts";
import type { CommandOf, CommandType, DataOf } from "../../commands/typed.ts";
import type { Envelope } from "../../events/envelope.ts";
import type { Memory } from "../../events/memory.ts";
import type { IssuedToken, Token } from "../access/keyring.ts";
import type { Stats, StatsQuery } from "../analytics/stats.ts";
import type { TrendBucket, TrendSpan } from "../analytics/trends.ts";
import type { Vitals } from "../doctor/vitals.ts";
import type { LineFlaw, SavedWorkflow, WorkflowSource } from "../editing/workflow-files.ts";
import type { ToolList } from "../gateway/routes/editing.ts";
import type { Catalogue } from "../gateway/routes/project.ts";
import type { Identity } from "../gateway/routes/tokens.ts";
import type { Chart } from "../history/charts.ts";
import type { BaseSummary, DocumentStatus } from "../knowledge/bases.ts";
import type { RunQuery } from "../runs/listing.ts";
import type { Period } from "../runs/period.ts";
import type { RunSummary } from "../runs/summary.ts";
import { type ClientOptions, Connection, isPassing, randomId } from "./connection.ts";
import { eventsIn, type FeedOptions, feed, type Update } from "./feed.ts";
import { RemoteRun } from "./run.ts";
import { send } from "./send.ts";

export function createClient(options: ClientOptions): Client {
  return new Client(new Connection(options));
}

/** A gateway's API. A refusal rejects with a `Problem`. */
export class Client {
  readonly #connection: Connection;

  /** @internal */
  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Resolves once the start is on disk or, in a cluster, queued. */
  async start(
    { id = randomId(), ...options }: StartOptions,
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<RemoteRun> {
    await send(this.#connection, { ...startOf(options), to: id }, signal).catch((error: unknown) => {
      throw isPassing(error)
        ? new Problem(error.code, `${error.message} If the run did start, its id is "${id}".`)
        : error;
    });
    return this.run(id);
  }

  /** A handle on a run. Nothing is asked until it is used. */
  run(id: string): RemoteRun {
    return new RemoteRun(id, this.#connection);
  }

  send<Type extends CommandType | (string & {})>(
    command: CommandOf<Type>,
    options: { signal?: AbortSignal } = {},
  ): Promise<Accepted> {
    return send(this.#connection, command, options.signal);
  }

  /** Newest first, 100 unless `limit` says otherwise. */
  runs(query: RunQuery = {}): Promise<RunSummary[]> {
    return this.#connection.json("api/runs", { query: withDates(query) });
  }

  /** The runs in which anything waits for a person, oldest first. */
  inbox(query: { limit?: number } = {}): Promise<RunSummary[]> {
    return this.#connection.json("api/inbox", { query });
  }

  /** The events of every run that the token may see. */
  events(options: FeedOptions = {}): AsyncIterable<Envelope> {
    return eventsIn(this.updates(options));
  }

  updates(options: FeedOptions = {}): AsyncIterable<Update> {
    return feed(this.#connection, undefined, options);
  }

  async search(
    base: string,
    query: string,
    options: Omit<DataOf<"knowledge.search">, "query"> = {},
  ): Promise<SearchResult[]> {
    const reply = await this.send({ type: "knowledge.search", to: base, data: { query, ...options } });

    if (reply.status === "queued") throw new Problem("unavailable", reply.reason);
    return reply.answer as unknown as SearchResult[];
  }

  knowledgeBases(): Promise<BaseSummary[]> {
    return this.#connection.json("api/knowledge");
  }

  documents(base: string): Promise<DocumentStatus[]> {
    return this.#connection.json(`api/knowledge/${encodeURIComponent(base)}`);
  }

  lessons(query: { subject?: string; limit?: number } = {}): Promise<Memory[]> {
    return this.#connection.json("api/lessons", { query });
  }

  removeLesson(id: string, query: { subject?: string } = {}): Promise<void> {
    return this.#connection.once(`api/lessons/${encodeURIComponent(id)}`, { method: "DELETE", query });
  }

  tools(): Promise<ToolList> {
    return this.#connection.json("api/tools");
  }

  workflow(name: string): Promise<WorkflowSource> {
    return this.#connection.json(`api/workflows/${encodeURIComponent(name)}`);
  }

  checkWorkflow(name: string, text: string): Promise<LineFlaw[]> {
    return this.#connection.json(`api/workflows/${encodeURIComponent(name)}/check`, { method: "POST", body: { text } });
  }

  /** Give the `revision` that was read, or none for a new workflow. */
  saveWorkflow(name: string, text: string, revision?: string): Promise<SavedWorkflow> {
    return this.#connection.once(`api/workflows/${encodeURIComponent(name)}`, {
      method: "PUT",
      body: { text, revision },
    });
  }

  chart(kind: string): Promise<Chart> {
    return this.#connection.json(`api/charts/${encodeURIComponent(kind)}`);
  }

  vitals(): Promise<Vitals> {
    return this.#connection.json("api/vitals");
  }

  trends(span?: TrendSpan): Promise<TrendBucket[]> {
    return this.#connection.json("api/trends", { query: { span } });
  }

  catalogue(): Promise<Catalogue> {
    return this.#connection.json("api/catalogue");
  }

  stats(query: StatsQuery = {}): Promise<Stats[]> {
    return this.#connection.json("api/stats", { query: withDates(query) });
  }

  me(): Promise<Identity> {
    return this.#connection.json("api/me");
  }

  tokens(): Promise<Token[]> {
    return this.#connection.json("api/tokens");
  }

  createToken(request: TokenRequest): Promise<IssuedToken> {
    return this.#connection.once("api/tokens", { method: "POST", body: request });
  }

  revokeToken(name: string): Promise<void> {
    return this.#connection.once(`api/tokens/${encodeURIComponent(name)}`, { method: "DELETE" });
  }
}

function withDates({ since, until, ...rest }: Period): Record<string, string | Date | undefined> {
  const [from, to] = [since, until].map((time) => (typeof time === "number" ? new Date(time) : time));
  return { ...rest, since: from, until: to };
}
