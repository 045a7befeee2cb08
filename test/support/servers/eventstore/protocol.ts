// The client's own generated definitions. They are CommonJS, and fill their exports at run time.
import { createRequire } from "node:module";
import { Metadata, type status } from "@grpc/grpc-js";

const load = createRequire(import.meta.url);

export const { StreamsService }: typeof import("@eventstore/db-client/generated/streams_grpc_pb.js") = load(
  "@eventstore/db-client/generated/streams_grpc_pb.js",
);
export const streams: typeof import("@eventstore/db-client/generated/streams_pb.js") = load(
  "@eventstore/db-client/generated/streams_pb.js",
);
export const shared: typeof import("@eventstore/db-client/generated/shared_pb.js") = load(
  "@eventstore/db-client/generated/shared_pb.js",
);

/** An error as the server sends it: a status, and trailers. */
export class Refusal extends Error {
  readonly code: status;
  readonly metadata = new Metadata();

  constructor(code: status, message: string, trailers: Record<string, string> = {}) {
    super(message);
    this.code = code;
    for (const [key, value] of Object.entries(trailers)) this.metadata.set(key, value);
  }
}

export function nameOf(identifier: { getStreamName_asU8(): Uint8Array } | undefined): string {
  return Buffer.from(identifier?.getStreamName_asU8() ?? []).toString();
}

export function identifierOf(stream: string) {
  return new shared.StreamIdentifier().setStreamName(new Uint8Array(Buffer.from(stream)));
}
