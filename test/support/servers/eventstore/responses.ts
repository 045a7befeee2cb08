// What a read or a subscription sends, already serialised.
import { randomUUID } from "node:crypto";
import { identifierOf, shared, streams } from "./protocol.ts";
import type { Stored } from "./store.ts";

const { ReadResp } = streams;
const TICKS_PER_MILLISECOND = 10_000n;

/** Every host reads every event, and serialising is most of the cost. */
const serialised = new WeakMap<Stored, Buffer>();

function bytesOf(response: { serializeBinary(): Uint8Array }): Buffer {
  return Buffer.from(response.serializeBinary());
}

export function eventResponse(event: Stored): Buffer {
  const bytes = serialised.get(event) ?? serialise(event);
  serialised.set(event, bytes);
  return bytes;
}

function serialise(event: Stored): Buffer {
  const position = String(event.position);
  const recorded = new ReadResp.ReadEvent.RecordedEvent()
    .setId(new shared.UUID().setString(event.id))
    .setStreamIdentifier(identifierOf(event.stream))
    .setStreamRevision(String(event.revision))
    .setCommitPosition(position)
    .setPreparePosition(position)
    .setCustomMetadata(event.metadata)
    .setData(event.data);

  recorded
    .getMetadataMap()
    .set("type", event.type)
    .set("content-type", event.contentType)
    .set("created", String(BigInt(event.created) * TICKS_PER_MILLISECOND));

  return bytesOf(new ReadResp().setEvent(new ReadResp.ReadEvent().setEvent(recorded).setCommitPosition(position)));
}

export function notFoundResponse(stream: string): Buffer {
  const body = new ReadResp.StreamNotFound().setStreamIdentifier(identifierOf(stream));
  return bytesOf(new ReadResp().setStreamNotFound(body));
}

export function confirmationResponse(): Buffer {
  const body = new ReadResp.SubscriptionConfirmation().setSubscriptionId(randomUUID());
  return bytesOf(new ReadResp().setConfirmation(body));
}

export function checkpointResponse({ position }: Stored): Buffer {
  const body = new ReadResp.Checkpoint().setCommitPosition(String(position)).setPreparePosition(String(position));
  return bytesOf(new ReadResp().setCheckpoint(body));
}

export function caughtUpResponse(): Buffer {
  return bytesOf(new ReadResp().setCaughtUp(new ReadResp.CaughtUp()));
}
