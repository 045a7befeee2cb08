// The provider's side of a model's circuit breaker.
import type { Health } from "../../commands/provider.ts";
import { actorStream } from "../../events/address.ts";
import type { Failure } from "../../events/failure.ts";
import type { Capabilities } from "../../events/model.ts";
import { answerTo, type BookParts } from "./books.ts";

export class Breaker {
  readonly #stream: string;
  readonly #call: string;
  readonly #parts: BookParts;

  /** `call` names one attempt, among those of every host. */
  constructor(model: string, call: string, parts: BookParts) {
    this.#stream = actorStream("provider", model);
    this.#call = call;
    this.#parts = parts;
  }

  admit(): Promise<Health> {
    return this.#tell("provider.admit", {});
  }

  report(data: { admittedAt: number; capabilities: Capabilities; error?: Failure }): Promise<Health> {
    return this.#tell("provider.report", data);
  }

  /** The breaker only saves calls, so one that cannot be asked stops none. */
  async #tell(type: string, data: object): Promise<Health> {
    const command = { type, data: { ...data, call: this.#call } };
    const letter = { type: "command", kind: "provider", stream: this.#stream, command } as const;
    return (await answerTo<Health>(letter, this.#parts)) ?? { isSound: false };
  }
}

export function cooling({ until, error }: NonNullable<Health["cooling"]>, now: number, code: string): Failure {
  return { code, message: error.message, retryAfter: Math.max(0, until - now) };
}
