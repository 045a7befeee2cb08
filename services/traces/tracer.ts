// A call's span is made by the host that serves it, and an actor's by the host that commits its ending.
import { type EmbeddingRequest, embeddingSubject } from "../../commands/embedding.ts";
import { type Call, failed, type Outcome } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { providerSubject } from "../../commands/provider.ts";
import { toolSubject } from "../../commands/tool.ts";
import { idOf, isInRun, rootOf } from "../../events/address.ts";
import { messageOf } from "../../events/failure.ts";
import { type Bus, intercepted } from "../../infra/bus/port.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Attributes, Span } from "../../infra/traces/port.ts";
import type { Append } from "../kernel/host.ts";
import type { Scrub } from "../kernel/plain.ts";
import type { Logger } from "../logging/logger.ts";
import { redactText } from "../logging/redact.ts";
import { lifeEndedBy } from "../metrics/life.ts";
import { attributesOf } from "./content.ts";
import { hasSpan, type Place, placeOfActor, placeOfCall } from "./ids.ts";
import { type Operation, ofActor, ofChat, ofEmbeddings, ofTool } from "./operations.ts";
import type { Outbox } from "./outbox.ts";

type Times = Pick<Span, "startedAt" | "endedAt">;
type Sender = (request: never, outcome: Outcome, times: Times) => void;
type Handler = (request: never, signal: AbortSignal) => Promise<unknown>;

interface Parts {
  outbox: Outbox;
  hasContent: boolean;
  clock: Clock;
  logger: Logger;
  scrub: Scrub;
  newId(): string;
}

export class Tracer {
  readonly #parts: Parts;

  readonly #senders: [prefix: string, send: Sender][] = [
    [toolSubject(""), (call, outcome, times) => this.#sendCall(call, ofTool(call, outcome), times)],
    [providerSubject(""), (call, outcome, times) => this.#sendCall(call, ofChat(call, outcome), times)],
    [embeddingSubject(""), (request, outcome, times) => this.#sendEmbeddings(request, outcome, times)],
  ];

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The same bus, with a span for each call to a tool or a model that is served on it. */
  around(bus: Bus): Bus {
    return {
      ...intercepted(bus, () => undefined),
      serve: (subject, handler) => {
        const send = this.#senders.find(([prefix]) => subject.startsWith(prefix))?.[1];
        return bus.serve<never>(subject, send ? this.#traced(handler, send) : handler);
      },
    };
  }

  observe(append: Append, log: string): void {
    this.#safely(() => {
      const { kind, stream } = append.commit;
      const life = lifeEndedBy(append);

      if (!life || !hasSpan(stream)) return;
      this.#send(ofActor(kind, stream, life), placeOfActor({ log, stream }), life, whereabouts(stream));
    });
  }

  close(): Promise<void> {
    return this.#parts.outbox.close();
  }

  #traced(handler: Handler, send: Sender): Handler {
    const { clock } = this.#parts;

    return async (request, signal) => {
      const startedAt = clock.now();
      const end = (outcome: Outcome): void =>
        this.#safely(() => send(request, outcome, { startedAt, endedAt: clock.now() }));

      try {
        const outcome = await handler(request, signal);
        end(outcome as Outcome);
        return outcome;
      } catch (error) {
        end(failed(error instanceof Problem ? error.code : "internal", messageOf(error)));
        throw error;
      }
    };
  }

  #sendCall(call: Call<unknown>, operation: Operation | undefined, times: Times): void {
    const { stream, effect, opened, attempt } = call;
    const attributes = { ...whereabouts(stream), "troupe.effect": effect, "troupe.attempt": attempt };

    if (operation) this.#send(operation, placeOfCall(call, `${effect}@${opened}#${attempt}`), times, attributes);
  }

  /** One effect may ask for vectors several times, so nothing in the log names such a request. */
  #sendEmbeddings(request: EmbeddingRequest, outcome: Outcome, times: Times): void {
    const { caller } = request;
    const place = placeOfCall(caller, this.#parts.newId());

    this.#send(ofEmbeddings(request, outcome), place, times, caller ? whereabouts(caller.stream) : {});
  }

  #send(operation: Operation, place: Place, { startedAt, endedAt }: Times, more: Attributes): void {
    const { outbox, hasContent, scrub } = this.#parts;
    const { name, kind, error, content } = operation;

    const facts = Object.entries({ ...operation.attributes, ...more, "error.type": error?.code });
    const attributes = Object.fromEntries(
      facts.map(([key, value]) => [key, typeof value === "string" ? scrub(value) : value]),
    );
    if (hasContent && content) Object.assign(attributes, attributesOf(content(), scrub));

    // An error's message may quote a prompt, or what a tool was given.
    const failure = error && (hasContent ? { message: redactText(error.message, scrub) } : {});
    outbox.send({ ...place, name: scrub(name), kind, startedAt, endedAt, attributes, failure });
  }

  /** A user's actor can send anything as a call, and that must fail no differently for being traced. */
  #safely(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#parts.logger.debug({ error }, "a span could not be made");
    }
  }
}

function whereabouts(stream: string): Attributes {
  const run = isInRun(stream) ? idOf(rootOf(stream)) : undefined;
  return { "gen_ai.conversation.id": run, "troupe.stream": stream };
}
