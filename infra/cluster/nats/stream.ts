import {
  type ConsumerConfig,
  ErrorCode,
  type JetStreamClient,
  type JetStreamManager,
  type JetStreamPublishOptions,
  type MsgRequest,
  NatsError,
  type StoredMsg,
  type StreamConfig,
  type StreamInfo,
} from "nats";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { isNatsError, type Link } from "./link.ts";

const TIMEOUT = 3000;

/** JetStream's own error codes. */
const NO_STREAM = 10059;
const NO_MESSAGE = 10037;
const NAME_IN_USE = 10058;
const FULL = 10077;

export type Config = Partial<StreamConfig> & { name: string };

export interface JetStream {
  link: Link;
  client: JetStreamClient;
  manager: JetStreamManager;
}

export async function jetStreamOn(link: Link): Promise<JetStream> {
  const { connection } = link;
  if (!connection.info?.jetstream) {
    throw new Problem("invalid", `NATS at ${link.address} runs without JetStream. Start it with --jetstream.`);
  }

  const options = { timeout: TIMEOUT, checkAPI: false };
  return { link, client: connection.jetstream(options), manager: await connection.jetstreamManager(options) };
}

/** One JetStream stream, which may vanish at any time. One that exists keeps the settings that it has. */
export class Stream {
  readonly name: string;
  readonly #jetStream: JetStream;
  readonly #config: Config;

  constructor(jetStream: JetStream, config: Config) {
    this.name = config.name;
    this.#jetStream = jetStream;
    this.#config = config;
  }

  /** With a filter, it also counts the messages of each subject that fits. */
  info(filter?: string): Promise<StreamInfo | undefined> {
    const options = filter === undefined ? undefined : { subjects_filter: filter };
    return this.#ask(({ manager }) => manager.streams.info(this.name, options).catch(unless(NO_STREAM)));
  }

  async ensure(description?: string): Promise<StreamInfo> {
    const config = { ...this.#config, description };

    return (
      (await this.info()) ??
      (await this.#ask(({ manager }) => manager.streams.add(config).catch(unless(NAME_IN_USE)))) ??
      this.ensure(description)
    );
  }

  async describe(description: string): Promise<void> {
    await this.#ask(({ manager }) => manager.streams.update(this.name, { description }));
  }

  async ensureConsumer(config: Partial<ConsumerConfig> & { durable_name: string }): Promise<void> {
    await this.ensure();
    await this.#ask(({ manager: { consumers } }) =>
      consumers.info(this.name, config.durable_name).catch(() => consumers.add(this.name, config)),
    );
  }

  /** Resolves with the message's sequence number. */
  async publish(subject: string, bytes: Uint8Array, options?: Partial<JetStreamPublishOptions>): Promise<number> {
    return (await this.#ask(({ client }) => client.publish(subject, bytes, options))).seq;
  }

  /** The same, but it makes the stream if that is what is wrong. */
  store(subject: string, bytes: Uint8Array, options?: Partial<JetStreamPublishOptions>): Promise<number> {
    return this.publish(subject, bytes, options).catch(async (error: unknown) => {
      if (await this.info()) throw error;

      await this.ensure();
      return this.publish(subject, bytes, options);
    });
  }

  get(query: MsgRequest): Promise<StoredMsg | undefined> {
    return this.#ask(({ manager }) =>
      manager.streams.getMessage(this.name, query).catch(unless(NO_STREAM, NO_MESSAGE)),
    );
  }

  /** Oldest first. The subject may hold wildcards. */
  async *messages(subject: string): AsyncGenerator<StoredMsg> {
    const from = (seq: number): Promise<StoredMsg | undefined> =>
      this.get({ seq, next_by_subj: subject } as MsgRequest);
    for (let message = await from(1); message; message = await from(message.seq + 1)) yield message;
  }

  /** The server overwrites it. One that has gone already is no failure. */
  async remove(seq: number): Promise<void> {
    await this.#ask(({ manager }) => manager.streams.deleteMessage(this.name, seq, true)).catch(async (error) => {
      if (await this.get({ seq })) throw error;
    });
  }

  async discard(): Promise<void> {
    await this.#ask(({ manager }) => manager.streams.delete(this.name).catch(unless(NO_STREAM)));
  }

  async #ask<Answer>(question: (jetStream: JetStream) => Promise<Answer>): Promise<Answer> {
    const { link } = this.#jetStream;
    if (link.outage) throw link.outage;

    try {
      return await question(this.#jetStream);
    } catch (error) {
      if (codeOf(error) === FULL) {
        throw new Problem("busy", `The NATS stream ${this.name} is full. Start more hosts, or try later.`);
      }
      if (isNatsError(error, ErrorCode.Timeout, ErrorCode.NoResponders)) {
        throw link.outage ?? link.unreachable("JetStream did not answer");
      }
      throw link.outage ?? new Problem("storage", `NATS at ${link.address}, stream ${this.name}: ${messageOf(error)}.`);
    }
  }
}

function codeOf(error: unknown): number | undefined {
  return error instanceof NatsError ? error.api_error?.err_code : undefined;
}

function unless(...expected: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!expected.includes(codeOf(error) ?? 0)) throw error;
  };
}
