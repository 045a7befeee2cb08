// One call on an open channel, as bytes.
import { type Client, type Metadata, type ServiceError, status } from "@grpc/grpc-js";
import { Problem } from "../../../commands/problem.ts";
import type { Clock } from "../../clock/port.ts";
import { pieceOf } from "../http/reply.ts";
import { NoAnswer } from "../port.ts";
import { asIs, MOST_BYTES } from "./connection.ts";

const IN_DOUBT = [status.UNAVAILABLE, status.DEADLINE_EXCEEDED, status.CANCELLED];
/** The library's own words for an answer that it lost, under codes that a server may also give. */
const LOST =
  /RST_STREAM|Received message|decompress|Received HTTP status code|No message received|Too many responses|internal client error/i;

export interface Call {
  path: string;
  request: Buffer;
  metadata: Metadata;
  signal: AbortSignal;
}

export interface Streamed {
  messages: Buffer[];
  /** The limit at which it was left, if it had not ended. */
  limit?: string;
}

export function unary(client: Client, { path, request, metadata, signal }: Call): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const cancel = (): void => call.cancel();
    const call = client.makeUnaryRequest(path, asIs, asIs, request, metadata, (error, reply) => {
      signal.removeEventListener("abort", cancel);
      if (error) reject(failureOf(error));
      else resolve(reply ?? Buffer.alloc(0));
    });

    signal.addEventListener("abort", cancel);
  });
}

export async function streamed(
  client: Client,
  { path, request, metadata, signal }: Call,
  bounds: { messages: number; listen: number; clock: Clock },
): Promise<Streamed> {
  const call = client.makeServerStreamRequest(path, asIs, asIs, request, metadata);
  const cancel = (): void => call.cancel();
  const messages: Buffer[] = [];
  let size = 0;
  let stopTimer = (): void => {};

  const ended = new Promise<string | undefined>((leave, reject) => {
    stopTimer = bounds.clock.after(bounds.listen, () => leave(`${bounds.listen / 1000} seconds`));

    call.on("data", (message: Buffer) => {
      size += message.length;
      if (size > MOST_BYTES / 2) leave("2 MiB");
      else if (messages.length === bounds.messages) leave(`${bounds.messages} messages`);
      else messages.push(message);
    });
    call.on("end", () => leave(undefined));
    call.on("error", (error: ServiceError) => reject(failureOf(error)));
  });

  signal.addEventListener("abort", cancel);
  try {
    return { limit: await ended, messages };
  } finally {
    signal.removeEventListener("abort", cancel);
    stopTimer();
    cancel();
  }
}

function failureOf({ code, details }: ServiceError): Error {
  const message = pieceOf(`The call ended with ${status[code] ?? code}: ${details}`);
  if (IN_DOUBT.includes(code) || LOST.test(details)) return new NoAnswer(message);

  return code === status.RESOURCE_EXHAUSTED ? new Problem("unavailable", message) : new Error(message);
}
