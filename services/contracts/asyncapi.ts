// The document speaks for Troupe: it receives commands, and sends all else.
import type { JsonObject } from "../../events/json.ts";
import packageJson from "../../package.json" with { type: "json" };

/** The bus's subjects, as templates. `{id}` and `{type}` stand for what varies. */
export interface Subjects {
  command: string;
  event: string;
  refusal: string;
  delta: string;
}

const id = {
  description:
    "The id of the root run or actor. ASCII letters, digits, `-` and `_` stand as they are. " +
    "Each other byte of its UTF-8 is `%XX`, in upper case.",
};

const SERVER = {
  protocol: "nats",
  host: "{address}",
  variables: { address: { description: "The host and port in TROUPE_BUS.", default: "localhost:4222" } },
};

export function asyncApiOf(commands: string[], events: string[], subjects: Subjects): JsonObject {
  return {
    asyncapi: "3.0.0",
    info: { title: "Troupe", version: packageJson.version, description: "What a NATS client can send and hear." },
    defaultContentType: "application/json",
    servers: { bus: SERVER },
    channels: {
      ...byType(commands, (type) => commandChannel(type, subjects)),
      ...publishedChannels(events, subjects),
    },
    operations: {
      ...byType(commands, (type) => ({
        action: "receive",
        channel: channel(type),
        reply: { channel: channel("replies") },
      })),
      events: { action: "send", channel: channel("events") },
      refusals: { action: "send", channel: channel("refusals") },
      deltas: { action: "send", channel: channel("deltas") },
    },
  };
}

function commandChannel(type: string, subjects: Subjects): JsonObject {
  return { address: subjects.command.replace("{type}", type), messages: { [type]: message("commands", type) } };
}

function publishedChannels(events: string[], subjects: Subjects): JsonObject {
  return {
    replies: {
      address: null,
      description: "The reply subject of a command that was sent as a request.",
      messages: { reply: message("messages", "reply") },
    },
    events: {
      address: subjects.event,
      description: "Every committed event, in the log's order. The JetStream stream TROUPE_EVENTS keeps them.",
      parameters: { id, type: { description: "The event's type. Its dots make it two or more tokens." } },
      messages: byType(events, (type) => message("events", type)),
    },
    refusals: {
      address: subjects.refusal,
      description: "Commands that were turned down, whoever sent them. Nothing keeps these messages.",
      messages: { refusal: message("messages", "refusal") },
    },
    deltas: {
      address: subjects.delta,
      description: "What models are writing, in a run and its children. Nothing keeps these messages.",
      parameters: { id },
      messages: { delta: message("messages", "delta") },
    },
  };
}

function byType(types: string[], make: (type: string) => JsonObject): JsonObject {
  return Object.fromEntries(types.map((type) => [type, make(type)]));
}

function channel(name: string): JsonObject {
  return { $ref: `#/channels/${name}` };
}

function message(folder: string, name: string): JsonObject {
  return { payload: { $ref: `./${folder}/${name}.json` } };
}
