import { randomUUID } from "node:crypto";
import { jsonEvent, type RecordedEvent } from "@eventstore/db-client";
import { Problem } from "../../../commands/problem.ts";
import type { Position } from "../../../events/commit.ts";
import { isObject } from "../../../events/json.ts";
import type { Connection } from "./connection.ts";
import { harmlessFailure } from "./failures.ts";
import { positionOfEvent } from "./positions.ts";

const FORMAT = 1;
const CREATED = "troupe.log-created";

export interface Identity {
  id: string;
  /** Where the log began. None of its commits lies before this. */
  origin: Position;
}

/** Reads the log's identity, and makes one if there is none. Of several first openers, one wins and all read that. */
export async function identify(connection: Connection, stream: string): Promise<Identity> {
  const found = await connection.readStream(stream, 0);
  if (found.length > 0) return identityOf(found, connection.shown, stream);

  const created = jsonEvent({ type: CREATED, data: { id: randomUUID(), format: FORMAT } });
  await connection.append(stream, 0, [created]).catch((error) => {
    throw harmlessFailure(error.cause ?? error, connection.shown);
  });
  return identityOf(await connection.readStream(stream, 0), connection.shown, stream);
}

/** The last event says the format, so that a later Troupe can raise it by appending. */
function identityOf(records: RecordedEvent[], shown: string, stream: string): Identity {
  const [first] = records;
  const { id } = fieldsOf(first);
  const { format } = fieldsOf(records.at(-1));
  const log = `The log ${stream} in EventStoreDB at ${shown}`;

  if (typeof format === "number" && format > FORMAT) {
    throw new Problem("storage", `${log} was written by a newer Troupe (format ${format}). Upgrade to open it.`);
  }
  if (first?.type !== CREATED || typeof id !== "string" || format !== FORMAT) {
    throw new Problem("storage", `${log} is not one that Troupe made. Add another prefix=NAME to the URL.`);
  }
  return { id, origin: positionOfEvent(first) };
}

function fieldsOf(record: RecordedEvent | undefined): Record<string, unknown> {
  return isObject(record?.data) ? record.data : {};
}
