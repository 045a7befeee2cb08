// Which events a request asks for.
import type { ReadReq } from "@eventstore/db-client/generated/streams_pb.js";
import { status } from "@grpc/grpc-js";
import { nameOf, Refusal } from "./protocol.ts";
import type { Store, Stored } from "./store.ts";

export interface Selection {
  /** The stream's name, or nothing for `$all`. */
  stream: string | undefined;
  /** The events as they are now, or nothing if there is no such stream. */
  events(): Stored[] | undefined;
  /** The index of the event that the request names. */
  from: number | "start" | "end";
  matches(event: Stored): boolean;
}

export function selectionOf(store: Store, options: ReadReq.Options): Selection {
  const one = options.getStream();
  const fits = matcherOf(options.getFilter());
  const matches = (event: Stored) =>
    fits(event) && (one ? event.revision >= store.firstKept(event.stream) : !event.isScavenged);
  if (!one) return { stream: undefined, events: () => store.all, from: placeInAll(store, options.getAll()), matches };

  const stream = nameOf(one.getStreamIdentifier());
  const edge = one.hasEnd() ? "end" : "start";
  const from = one.hasRevision() ? Number(one.getRevision()) : edge;
  return { stream, events: () => store.stream(stream), from, matches };
}

/** A position is an offset in the server's files, so only those that it gave out can be read from. */
function placeInAll(store: Store, all: ReadReq.Options.AllOptions | undefined): Selection["from"] {
  const position = all?.getPosition();
  if (!position) return all?.hasEnd() ? "end" : "start";

  const event = store.at(BigInt(position.getCommitPosition()));
  if (event && position.getPreparePosition() === position.getCommitPosition()) return event.index;
  throw new Refusal(status.UNKNOWN, "Unexpected ReadAllResult: Error");
}

function matcherOf(filter: ReadReq.Options.FilterOptions | undefined): Selection["matches"] {
  const expression = filter?.getStreamIdentifier() ?? filter?.getEventType();
  if (!expression) return () => true;

  const field = filter?.hasEventType() ? "type" : "stream";
  const prefixes = expression.getPrefixList();
  if (prefixes.length > 0) return (event) => prefixes.some((prefix) => event[field].startsWith(prefix));

  const pattern = new RegExp(expression.getRegex());
  return (event) => pattern.test(event[field]);
}
