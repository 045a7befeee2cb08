// The provider's side of a tree's budget.
import type { BudgetCommand, Grant } from "../../commands/budget.ts";
import type { CommandLetter, Receipt } from "../../commands/letter.ts";
import { isFinal, isProblem } from "../../commands/problem.ts";
import { budgetOf } from "../../events/address.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Presence } from "../../infra/presence/port.ts";
import { backoff } from "../kernel/host.ts";
import type { Logger } from "../logging/logger.ts";

/** How often a call asks again for money that calls in flight are holding. */
export const ASK_EVERY = { first: 50, longest: 1000 };

export type Recorder = (letter: CommandLetter) => Promise<Receipt>;

export interface BookParts {
  record: Recorder;
  presence: Presence;
  clock: Clock;
  logger: Logger;
}

/** One attempt at a call, by names that are relative to the root of `stream`. */
interface Spender {
  stream: string;
  agent: string;
  call: string;
}

type Claim = Omit<Extract<BudgetCommand, { type: "budget.reserve" }>["data"], "agent" | "call" | "host">;

export class Books {
  readonly #spender: Spender;
  readonly #parts: BookParts;

  constructor(spender: Spender, parts: BookParts) {
    this.#spender = spender;
    this.#parts = parts;
  }

  /** Undefined if it must ask again: when another call has ended, or when the log can be reached. */
  async reserve(claim: Claim): Promise<Exclude<Grant, { holders: string[] }> | undefined> {
    const { presence } = this.#parts;

    const grant = await this.#tell("budget.reserve", { ...claim, host: presence.host });
    if (!grant || !("holders" in grant)) return grant;

    const gone = grant.holders.filter(
      (host) => host !== presence.host && ["dead", "suspect"].includes(presence.check(host)),
    );
    for (const host of gone) await this.#tell("budget.forfeit", { host });
  }

  /**
   * Without a cost, the whole reservation stays spent. Other calls wait for one that a live host holds, so if this
   * cannot be recorded now, it is tried again behind the reply.
   */
  async settle(cost: number | undefined, failures = 0): Promise<void> {
    const { record, clock, logger } = this.#parts;

    try {
      await record(this.#letter("budget.settle", { cost }));
    } catch (error) {
      logger.warn({ stream: this.#spender.stream, error }, "a model call is not yet settled");
      if (isFinal(error) || isProblem(error, "closed")) return;

      clock.after(backoff(failures), () => void this.settle(cost, failures + 1), { background: true });
    }
  }

  #tell(type: string, data: object): Promise<Grant | undefined> {
    return answerTo<Grant>(this.#letter(type, data), this.#parts);
  }

  #letter(type: string, data: object): CommandLetter {
    const { stream, agent, call } = this.#spender;
    const command = { type, data: { ...data, agent, call } };
    return { type: "command", kind: "budget", stream: budgetOf(stream), command };
  }
}

/** Undefined if the command could not be recorded. */
export async function answerTo<Answer>(
  letter: CommandLetter,
  { record, logger }: BookParts,
): Promise<Answer | undefined> {
  try {
    return (await record(letter)).answer as Answer | undefined;
  } catch (error) {
    const { stream, command } = letter;
    logger.warn({ stream, command: command.type, error }, "the books of a model call were not kept");
  }
}
