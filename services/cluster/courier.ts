import type { z } from "zod";
import { missingHost } from "../../commands/hosting.ts";
import type { Receipt } from "../../commands/letter.ts";
import { isProblem, Problem } from "../../commands/problem.ts";
import { isForAnyRun, isStart, kindOf } from "../../commands/public.ts";
import {
  type Accepted,
  problemIn,
  type Queued,
  REFUSALS,
  type Reply,
  refusalOf,
  type SendOptions,
} from "../../commands/reply.ts";
import { parsed } from "../../commands/validation.ts";
import { messageOf } from "../../events/failure.ts";
import { canonical } from "../../events/json.ts";
import { type Clock, sleep } from "../../infra/clock/port.ts";
import type { Cluster, Parcel, Ticket } from "../../infra/cluster/port.ts";
import { catalogueOf, readCommand, unknownCommand } from "../dispatch/catalogue.ts";
import { backoff } from "../kernel/host.ts";
import type { Scrub } from "../kernel/plain.ts";
import type { Project } from "../project/project.ts";

/** How long a sender waits for a receipt before it looks whether its command is still queued. */
const LOOK_AFTER = 2000;
/** With the back-off, about half a minute. */
const MOST_PUTS = 12;
const BUSY = "No host has committed it yet.";

interface Parts {
  cluster: Cluster;
  project: Project;
  clock: Clock;
  scrub: Scrub;
  newId(): string;
}

/** The bus subject of a queue's workers. It takes the commands that are too large to be queued. */
export function workersOf(queue: string): string {
  return `commands:${queue}`;
}

/** Gets commands to the hosts of their kind, and waits for the answers. */
export class Courier {
  readonly #parts: Parts;
  readonly #catalogue: ReadonlyMap<string, z.ZodType>;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#catalogue = catalogueOf(parts.project);
  }

  /** Resolves with the receipt, however long that takes. If NATS loses the command meanwhile, it is sent again. */
  async send(given: unknown, from: string, options: SendOptions = {}): Promise<Receipt> {
    return this.#send(this.#wrap(given, from), options);
  }

  /** Resolves with the receipt if that comes soon, and else with why the command is still queued. */
  async offer(given: unknown, from: string): Promise<Accepted> {
    const parcel = this.#wrap(given, from);
    const { type, to, id = "" } = parcel.command;

    // A sender that asks again and again must not fill the queue with copies.
    const waiting =
      id === Object(given).id && (await this.#parts.cluster.queues.peek(kindOf(type), to).catch(() => undefined));
    if (waiting && canonical(waiting.command) === canonical(parcel.command))
      return { status: "queued", id, reason: this.#whyUnserved(parcel) ?? BUSY };

    const answered = new AbortController();

    return new Promise((resolve, reject) => {
      const onQueued = ({ status, reason }: Queued): void => {
        resolve({ status, id, reason });
        answered.abort();
      };

      this.#send(parcel, { signal: answered.signal, onQueued }).then(
        (receipt) => resolve({ status: "committed", ...receipt }),
        reject,
      );
    });
  }

  /** Resolves once it is queued. A later refusal makes it a dead letter. */
  async post(given: unknown, from: string): Promise<void> {
    const parcel = this.#wrap(given, from);
    const { queues, deadLetters } = this.#parts.cluster;

    try {
      await (queues.fits(parcel) ? this.#put(parcel) : this.#handOver(parcel));
    } catch (error) {
      const problem = this.refuse(parcel.command, problemOf(error));
      const kept = queues.fits(parcel) ? parcel : { ...parcel, command: { ...parcel.command, data: undefined } };
      await deadLetters.add(kept, refusalOf(parcel.command, problem));
    }
  }

  /** Announces a refusal, and gives its problem back. */
  refuse(command: unknown, problem: Problem): Problem {
    this.#parts.cluster.bus.publish(REFUSALS, refusalOf(command, problem));
    return problem;
  }

  /** Each command gets an id here, so that it is safe to deliver twice. */
  #wrap(given: unknown, from: string): Parcel {
    const { cluster, project, scrub, newId } = this.#parts;

    try {
      const command = readCommand(given, scrub);
      const { type, id = newId(), data } = command;

      // The host of a user's actor may have newer code than this process, or the only copy.
      const isHostsToJudge = !isStart(type) && !isForAnyRun(type) && cluster.bus.isServed(workersOf(kindOf(type)));
      const schema = this.#catalogue.get(type);

      if (!isHostsToJudge && !schema) {
        const { message } = unknownCommand(type, project);
        throw new Problem("invalid", `${message} If it is for an actor of your own, no host runs that kind.`);
      }
      if (!isHostsToJudge && schema) parsed(schema, data, type);
      return { command: { ...command, id }, from };
    } catch (error) {
      throw error instanceof Problem ? this.refuse(given, error) : error;
    }
  }

  async #send(parcel: Parcel, options: SendOptions): Promise<Receipt> {
    if (!this.#parts.cluster.queues.fits(parcel)) {
      return this.#handOver(parcel).catch((error) => Promise.reject(this.refuse(parcel.command, problemOf(error))));
    }

    for (;;) {
      const receipt = await this.#queue(parcel, options);
      if (receipt) return receipt;
    }
  }

  /** Undefined if the command left its queue and no answer came. */
  async #queue(parcel: Parcel, { signal, onQueued }: SendOptions): Promise<Receipt | undefined> {
    const { cluster, clock } = this.#parts;
    const { id = "", to } = parcel.command;
    const woken = new AbortController();
    const wake = (): void => woken.abort();
    const heard: { reply?: Reply; reason?: string } = {};

    const ticket = await this.#put(parcel, signal, (reply) => {
      heard.reply = reply;
      if (reply.status !== "queued") wake();
    });
    signal?.addEventListener("abort", wake);

    try {
      for (let wait = this.#whyUnserved(parcel) ? 0 : LOOK_AFTER; ; wait = LOOK_AFTER) {
        if (!signal?.aborted) await sleep(clock, wait, woken.signal);
        const isQueued = !woken.signal.aborted && (await ticket.isQueued().catch(() => true));

        const { reply } = heard;
        if (reply?.status === "refused") throw problemIn(reply);
        if (reply?.status === "committed") return receiptIn(reply);

        signal?.throwIfAborted();
        if (cluster.outage?.code === "closed") throw cluster.outage;
        if (!isQueued) return undefined;

        const reason = cluster.outage?.message ?? this.#whyUnserved(parcel) ?? reply?.reason ?? BUSY;
        if (reason !== heard.reason) onQueued?.({ status: "queued", id, to, reason });
        heard.reason = reason;
      }
    } finally {
      signal?.removeEventListener("abort", wake);
      ticket.leave();
    }
  }

  async #put(parcel: Parcel, signal?: AbortSignal, onReply?: (reply: Reply) => void): Promise<Ticket> {
    const { cluster, clock } = this.#parts;

    for (let puts = 1; ; puts++) {
      signal?.throwIfAborted();

      try {
        return await cluster.queues.put(kindOf(parcel.command.type), parcel, onReply);
      } catch (error) {
        if (!isProblem(error, "unavailable") || puts === MOST_PUTS) throw error;
        await sleep(clock, backoff(puts), signal);
      }
    }
  }

  async #handOver(parcel: Parcel): Promise<Receipt> {
    const unserved = this.#whyUnserved(parcel);
    if (!unserved) return this.#parts.cluster.bus.request(workersOf(kindOf(parcel.command.type)), parcel);

    throw new Problem("unavailable", `The command is too large to be queued. ${unserved}`);
  }

  #whyUnserved({ command: { type } }: Parcel): string | undefined {
    const queue = kindOf(type);
    if (this.#parts.cluster.bus.isServed(workersOf(queue))) return undefined;
    return missingHost(isForAnyRun(type) ? "agent" : queue);
  }
}

export function problemOf(error: unknown): Problem {
  if (error instanceof Problem) return error;
  return new Problem("unavailable", `It may or may not have been taken: ${messageOf(error)}. Send the same id again.`);
}

function receiptIn({ status: _, ...receipt }: Extract<Reply, { status: "committed" }>): Receipt {
  return receipt;
}
