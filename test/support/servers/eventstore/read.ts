import type { ReadReq } from "@eventstore/db-client/generated/streams_pb.js";
import { type ServerWritableStream, status } from "@grpc/grpc-js";
import type { Faults } from "./faults.ts";
import { Refusal, streams } from "./protocol.ts";
import {
  caughtUpResponse,
  checkpointResponse,
  confirmationResponse,
  eventResponse,
  notFoundResponse,
} from "./responses.ts";
import { type Selection, selectionOf } from "./selection.ts";
import type { Store } from "./store.ts";

const SEARCH_WINDOW = 32;

export interface Traffic {
  reads: number;
  /** Events sent in answer to reads. Subscriptions are not counted. */
  eventsRead: number;
  /** Reads and subscriptions that have neither ended nor been cancelled. */
  open: number;
}

type Call = ServerWritableStream<ReadReq, Buffer>;
/** A subscription yields nothing when it has caught up. */
type Responses = Iterator<Buffer | undefined>;

export function serveRead(store: Store, faults: Faults, traffic: Traffic, call: Call): void {
  traffic.open++;
  call.once("close", () => traffic.open--);

  try {
    faults.admit(call.metadata.get("requires-leader")[0] === "true");
    const options = call.request.getOptions();
    if (!options) throw new Refusal(status.INVALID_ARGUMENT, "A read needs options");

    const selection = selectionOf(store, options);
    if (options.hasSubscription()) subscribe(store, faults, call, following(selection, options));
    else if (!faults.take("stalledReads")) pump(call, reading(selection, options, traffic));
  } catch (error) {
    call.emit("error", error);
  }
}

/** Sends as fast as the caller takes. Returns a function that looks for more. */
function pump(call: Call, responses: Responses): () => void {
  const send = (): void => {
    while (call.writable && !call.cancelled && !call.writableNeedDrain) {
      const { done, value } = responses.next();

      if (done) call.end();
      else if (value) call.write(value);
      else return;
    }
  };

  call.on("drain", send);
  send();
  return send;
}

function subscribe(store: Store, faults: Faults, call: Call, responses: Responses): void {
  if (faults.take("stalledSubscriptions")) return;

  const send = pump(call, responses);
  const end = (): void => void call.end();

  store.listeners.add(send);
  faults.subscriptions.add(end);
  call.once("close", () => {
    store.listeners.delete(send);
    faults.subscriptions.delete(end);
  });
}

/** A read includes the event that it starts from. */
function* reading(selection: Selection, options: ReadReq.Options, traffic: Traffic): Responses {
  const { stream = "", from, matches } = selection;
  const events = selection.events();
  traffic.reads++;
  if (!events) return yield notFoundResponse(stream);

  const step = options.getReadDirection() === streams.ReadReq.Options.ReadDirection.BACKWARDS ? -1 : 1;
  const named = typeof from === "number" ? from : { start: 0, end: events.length }[from];
  let left = Number(options.getCount());

  for (let index = step < 0 ? Math.min(named, events.length - 1) : named; left > 0; index += step) {
    const event = events[index];
    if (!event) return;
    if (!matches(event)) continue;

    left--;
    traffic.eventsRead++;
    yield eventResponse(event);
  }
}

/** A subscription begins after the event that it starts from. */
function* following({ events, from, matches }: Selection, options: ReadReq.Options): Responses {
  const filter = options.getFilter();
  const interval = filter && (filter.getMax() || SEARCH_WINDOW) * filter.getCheckpointintervalmultiplier();
  let index = typeof from === "number" ? from + 1 : { start: 0, end: events()?.length ?? 0 }[from];
  let isLive = false;

  yield confirmationResponse();
  for (let searched = 0; ; ) {
    const event = events()?.[index];
    if (!event) {
      yield isLive ? undefined : caughtUpResponse();
      isLive = true;
      continue;
    }

    index++;
    if (matches(event)) yield eventResponse(event);
    if (interval && ++searched % interval === 0) yield checkpointResponse(event);
  }
}
