import {
  type AppendResult,
  CancelledError,
  type EventData,
  NotLeaderError,
  type RecordedEvent,
  type ResolvedEvent,
  type StreamingRead,
  UnavailableError,
  WrongExpectedVersionError,
} from "@eventstore/db-client";
import type { Position } from "../../../events/commit.ts";
import type { Clock } from "../../clock/port.ts";
import { START } from "../port.ts";
import { Calls, type Visitor } from "./calls.ts";
import { Dialler } from "./dialler.ts";
import { harmlessFailure, refusalOf, unknownFate } from "./failures.ts";
import type { Link } from "./link.ts";
import { positionOfEvent, serverPosition } from "./positions.ts";
import type { Settings } from "./url.ts";

/** How long the server may stay silent, in milliseconds. */
export const PATIENCE = { connect: 4000, call: 10_000 };

type Read = (link: Link) => StreamingRead<ResolvedEvent>;

const lastEvent: Read = ({ client, options }) =>
  client.readAll({ ...options, fromPosition: "end", direction: "backwards", maxCount: 1 });

/** The server's streams and events, with the failures that the log's port promises. It knows nothing of commits. */
export class Connection {
  readonly shown: string;
  readonly #calls: Calls;
  readonly #dialler: Dialler;

  constructor(settings: Settings, clock: Clock) {
    this.shown = settings.shown;
    this.#calls = new Calls(clock);
    this.#dialler = new Dialler(settings, (link) => this.#calls.read(lastEvent(link), PATIENCE.connect, () => true));
  }

  /** Appends to a stream that holds exactly `length` events. It gives nothing if the stream holds others. */
  append(stream: string, length: number, records: EventData[], mayRedial = true): Promise<AppendResult | undefined> {
    const expectedRevision = length === 0 ? "no_stream" : BigInt(length - 1);

    return this.#dialler.use(async (link) => {
      try {
        const options = { ...link.options, expectedRevision, deadline: PATIENCE.call } as const;
        return await this.#calls.write(link.client.appendToStream(stream, records, options), PATIENCE.call);
      } catch (error) {
        if (error instanceof WrongExpectedVersionError) return undefined;
        this.#blame(link, error);

        // A follower turns an append away before it writes anything.
        if (!(error instanceof NotLeaderError)) throw refusalOf(error, this.shown) ?? unknownFate(error, this.shown);
        if (!mayRedial) throw harmlessFailure(error, this.shown);
        return this.append(stream, length, records, false);
      }
    });
  }

  /** Visits a stream's events from a revision on. */
  scanStream(stream: string, from: number, visit: Visitor, maxCount?: number): Promise<void> {
    const range = { fromRevision: BigInt(from), maxCount };
    return this.#read(({ client, options }) => client.readStream(stream, { ...options, ...range }), visit);
  }

  async readStream(stream: string, from: number, maxCount?: number): Promise<RecordedEvent[]> {
    const records: RecordedEvent[] = [];
    await this.scanStream(stream, from, (record) => records.push(record) > 0, maxCount);
    return records;
  }

  async last(stream: string): Promise<RecordedEvent | undefined> {
    const range = { fromRevision: "end", direction: "backwards", maxCount: 1 } as const;
    const records: RecordedEvent[] = [];

    const read: Read = ({ client, options }) => client.readStream(stream, { ...options, ...range });
    await this.#read(read, (record) => records.push(record) > 0);
    return records[0];
  }

  /** Visits every event on the server, beginning with the one at the position. */
  scanAll(from: Position, visit: Visitor): Promise<void> {
    const fromPosition = serverPosition(from);
    return this.#read(({ client, options }) => client.readAll({ ...options, fromPosition }), visit);
  }

  /** The position of the server's last event, whoever wrote it. */
  async head(): Promise<Position> {
    let head = START;
    await this.#read(lastEvent, (record) => {
      head = positionOfEvent(record);
      return true;
    });
    return head;
  }

  /** For a call that looks after its own end, as a subscription does. */
  use(call: (link: Link) => Promise<void>): Promise<void> {
    return this.#dialler.use((link) => call(link).catch((error) => this.#blame(link, error)));
  }

  close(): Promise<void> {
    this.#dialler.close();
    return this.#calls.close();
  }

  #read(read: Read, visit: Visitor, mayRedial = true): Promise<void> {
    let hasBegun = false;
    const note: Visitor = (record) => {
      hasBegun = true;
      return visit(record);
    };

    return this.#dialler.use(async (link) => {
      try {
        await this.#calls.read(read(link), PATIENCE.call, note);
      } catch (error) {
        this.#blame(link, error);
        if (mayRedial && !hasBegun && isStaleLink(error)) return this.#read(read, visit, false);
        throw harmlessFailure(error, this.shown);
      }
    });
  }

  #blame(link: Link, error: unknown): void {
    if (!refusalOf(error, this.shown)) this.#dialler.drop(link);
  }
}

/** A link can look ready after its server has restarted, or has ceased to lead. */
function isStaleLink(error: unknown): boolean {
  return error instanceof UnavailableError || error instanceof CancelledError || error instanceof NotLeaderError;
}
