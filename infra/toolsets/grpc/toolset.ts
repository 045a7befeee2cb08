// A tool for each method of a .proto that takes one message.
import { credentials, Metadata } from "@grpc/grpc-js";
import type protobuf from "protobufjs";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import type { Json } from "../../../events/json.ts";
import { checkHeader, KEY_HEADER } from "../http/headers.ts";
import { type Member, NoAnswer, type Surroundings, type Toolset } from "../port.ts";
import { streamed, unary } from "./call.ts";
import { Connection, MOST_BYTES } from "./connection.ts";
import { decode, encode, schemaOf } from "./messages.ts";
import { type Files, servicesIn } from "./proto.ts";

interface Config {
  /** HOST:PORT. */
  url: string;
  proto: string;
  imports?: string[];
  tls?: boolean;
  ca?: string;
  /** The metadata of every call. */
  headers: Record<string, string>;
  idempotencyKey?: string;
  messages?: number;
  listen?: number;
}

interface Server {
  connection: Connection;
  metadata: Metadata;
  keyName: string;
  bounds: Parameters<typeof streamed>[2];
}

export function grpcToolset(config: Config, parts: Surroundings & Files): Toolset {
  const { proto, imports = [] } = config;
  const all = servicesIn(proto, imports, parts).flatMap((service) => service.methodsArray);

  const methods = all.filter(({ requestStream }) => !requestStream);
  if (methods.length === 0) throw new Problem("invalid", `${proto} has no method that takes one message`);

  const skipped = all.filter(({ requestStream }) => requestStream).map(({ name }) => name);
  if (skipped.length > 0) parts.warn({}, `Methods of ${proto} that take a stream are left out: ${skipped.join(", ")}.`);

  const server = serverOf(config, parts);
  const members = methods.map((method) => memberOf(nameOf(method, methods), method, server));
  return { members: async () => members, close: async () => server.connection.close() };
}

function serverOf(config: Config, { read, clock }: Surroundings & Files): Server {
  const { url, tls = true, ca, headers, idempotencyKey = KEY_HEADER, messages = 100, listen = 30_000 } = config;
  const authorities = ca === undefined ? null : Buffer.from(read(ca).text);
  const trust = tls ? credentials.createSsl(authorities) : credentials.createInsecure();

  const metadata = new Metadata();
  for (const [name, value] of Object.entries(headers)) {
    metadata.set(name, name.endsWith("-bin") ? Buffer.from(value, "base64") : checkHeader(name, value));
  }

  return {
    connection: new Connection(url, trust, clock),
    metadata,
    keyName: idempotencyKey,
    bounds: { messages, listen, clock },
  };
}

/** With its service only where two have the same. */
function nameOf(method: protobuf.Method, all: protobuf.Method[]): string {
  const isShared = all.some((other) => other !== method && other.name === method.name);
  return isShared ? `${method.parent?.name}.${method.name}` : method.name;
}

function memberOf(name: string, method: protobuf.Method, server: Server): Member {
  const requestType = method.resolvedRequestType as protobuf.Type;
  const path = `/${method.parent?.fullName.slice(1)}/${method.name}`;
  const level: unknown = method.getOption("idempotency_level");
  const readOnly = level === "NO_SIDE_EFFECTS";

  return {
    name,
    description: method.comment || `Call ${path.slice(1)}.`,
    input: schemaOf(requestType),
    readOnly,
    idempotent: level === "IDEMPOTENT",

    async run(input, { key, signal }): Promise<Json> {
      const request = encode(requestType, input);
      if (request.length > MOST_BYTES)
        throw new Problem("invalid", "Nothing was sent: the request is over the limit of 4 MiB.");

      const metadata = server.metadata.clone();
      if (!readOnly) metadata.set(server.keyName, key);

      const client = await server.connection.ready(signal);
      const call = { path, request, metadata, signal };
      if (!method.responseStream) return replyOf(method, await unary(client, call));

      const { messages, limit } = await streamed(client, call, server.bounds);
      if (limit && messages.length === 0 && !readOnly) throw new NoAnswer(`No message came within ${limit}.`);

      return {
        messages: messages.map((message) => replyOf(method, message)),
        ...(limit && { note: `The stream had not ended. It was left at the limit of ${limit}.` }),
      };
    },
  };
}

function replyOf(method: protobuf.Method, bytes: Buffer): Json {
  try {
    return decode(method.resolvedResponseType as protobuf.Type, bytes);
  } catch (error) {
    throw new NoAnswer(`The reply is not a ${method.responseType}, so check the .proto: ${messageOf(error)}.`);
  }
}
