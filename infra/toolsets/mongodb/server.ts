import {
  type AbstractCursor,
  BSON,
  type ClientSession,
  type Db,
  type Document,
  MongoClient,
  MongoServerError,
  MongoWriteConcernError,
} from "mongodb";
import { Problem } from "../../../commands/problem.ts";
import { abortable } from "../../clock/port.ts";
import { shownAddress, unreachable } from "../../servers/address.ts";
import type { DatabaseConfig } from "../database/config.ts";
import { reasonOf, refusedBy, stopped } from "../database/failure.ts";
import type { Page } from "../database/page.ts";
import { AT_ONCE } from "../database/toolset.ts";
import { type MemberContext, NoAnswer } from "../port.ts";
import { jsonOf } from "./extended-json.ts";

const SERVER = "MongoDB";
const KILL_WITHIN = 2000;
/** An option in the URL wins over these. Spare connections carry the requests to stop. */
const USUAL = { appName: "troupe", serverSelectionTimeoutMS: 10_000, maxPoolSize: AT_ONCE * 2, maxIdleTimeMS: 30_000 };

/** The codes of work that was cut off half way: by a kill, a time limit, a shutdown, an election or a lost shard. */
const INTERRUPTED = [6, 7, 24, 50, 64, 89, 91, 189, 202, 237, 262, 9001, 10107, 11600, 11601, 11602, 13435, 13436];

export interface CallOptions {
  session: ClientSession;
  signal: AbortSignal;
  comment: string;
  maxTimeMS: number;
}

/** One database of a server, over the driver's pool. */
export class Server {
  readonly #config: DatabaseConfig;
  readonly #client: MongoClient;

  constructor(config: DatabaseConfig) {
    this.#config = config;
    this.#client = clientOf(config.url);
  }

  async read(
    page: Page,
    context: MemberContext,
    open: (db: Db, options: CallOptions) => AbstractCursor,
  ): Promise<void> {
    await this.#inSession(context, async (db, options) => {
      for await (const document of open(db, options)) {
        page.add(jsonOf(document));
        if (page.exceeded) break;
      }
    }).catch((error: unknown) => Promise.reject(this.#failure(error, context)));
  }

  /** Sends a bare command, which the driver never resends. `remains` says what a refusal half way leaves behind. */
  async write(command: Document, context: MemberContext, remains: (reply: Document) => string): Promise<Document> {
    let isSent = false;

    const reply = await this.#inSession(context, async (db, { session, signal, ...terms }) => {
      BSON.serialize(command);
      // A server that is away shows here, while it is still certain that nothing was written.
      await db.command({ ping: 1 }, { signal });

      signal.throwIfAborted();
      isSent = true;
      return db.command({ ...command, ...terms, ...concernOf(db) }, { session, signal });
    }).catch((error: unknown) => {
      throw isSent && !isRefusal(error) ? this.#noAnswer(reasonOf(error)) : this.#failure(error, context);
    });

    const [flaw] = reply.writeErrors ?? [];
    if (!flaw) return reply;
    throw INTERRUPTED.includes(flaw.code)
      ? this.#noAnswer(flaw.errmsg)
      : refusedBy(SERVER, flaw.errmsg, remains(reply));
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  /** A closed connection stops only some kinds of work, so the call has a session that can be killed. */
  async #inSession<Result>(
    { key, signal }: MemberContext,
    work: (db: Db, options: CallOptions) => Promise<Result>,
  ): Promise<Result> {
    await abortable(signal, () => this.#client.connect());

    const session = this.#client.startSession({ causalConsistency: false });
    const options = { session, signal, comment: `troupe ${key}`, maxTimeMS: this.#config.limits.milliseconds };
    const { id } = session;

    try {
      return await abortable(signal, () => work(this.#client.db(), options));
    } finally {
      if (signal.aborted) await this.#kill(id);
      await session.endSession();
    }
  }

  async #kill(session: unknown): Promise<void> {
    const killing = this.#client.db("admin").command({ killSessions: [session] }, { timeoutMS: KILL_WITHIN });
    await killing.catch(() => {});
  }

  /** For a call that surely changed nothing. No driver's error is kept, since some hold the URL. */
  #failure(error: unknown, { signal }: MemberContext): Problem {
    if (signal.aborted) return stopped();
    if (error instanceof Problem) return error;
    if (BSON.BSONError.isBSONError(error)) return new Problem("invalid", `It was not run: ${error.message}.`);

    if (isRefusal(error)) return refusedBy(SERVER, reasonOf(error));
    return unreachable(SERVER, this.#config.url, reasonOf(error));
  }

  #noAnswer(reason: string): NoAnswer {
    return new NoAnswer(`${SERVER} at ${shownAddress(this.#config.url)} did not confirm the change: ${reason}.`);
  }
}

function isRefusal(error: unknown): boolean {
  if (!(error instanceof MongoServerError) || error instanceof MongoWriteConcernError) return false;
  return !INTERRUPTED.includes(Number(error.code));
}

/** The URL's write concern, unless that asks for no answer. */
function concernOf({ writeConcern }: Db): Document {
  const { w, journal: j, wtimeoutMS: wtimeout } = writeConcern ?? {};
  const given = Object.entries({ w, j, wtimeout }).filter(([, value]) => value);

  return given.length > 0 ? { writeConcern: Object.fromEntries(given) } : {};
}

/** The driver's own complaints quote the URL. */
function clientOf(url: string): MongoClient {
  const unreadable = new Problem(
    "invalid",
    "The MongoDB URL cannot be read. Write it as mongodb://USER:PASSWORD@HOST:PORT/DATABASE, " +
      "percent-encode any : / ? # or @ inside a part, and check its options.",
  );
  if (!/^[^/]+\/\/[^/?#]+\/[^/?#@]+(\?[^@#]*)?$/.test(url)) throw unreadable;

  const usual = Object.entries(USUAL).filter(([option]) => !new RegExp(`[?&]${option}=`, "i").test(url));

  try {
    return new MongoClient(url, { ...Object.fromEntries(usual), useBigInt64: true, bsonRegExp: true });
  } catch {
    throw unreadable;
  }
}
