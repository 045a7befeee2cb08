// The provider's side of a tree's budget.
import type { BudgetCommand, Grant } from "../../commands/budget.ts";
import type { CommandLetter, Receipt } from "../../commands/letter.ts";
import { budgetOf } from "../../events/address.ts";
import type { Presence } from "../../infra/presence/port.ts";
import type { Logger } from "../logging/logger.ts";

/** How often a call asks again for money that calls in flight are holding. */
export const ASK_EVERY = { first: 50, last: 1000 };

export type Recorder = (letter: CommandLetter) => Promise<Receipt>;

export interface BookParts {
  record: Recorder;
  presence: Presence;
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

  /** Without a cost, or if this cannot be recorded, the whole reservation stays spent. */
  async settle(cost: number | undefined): Promise<void> {
    await this.#tell("budget.settle", { cost });
  }

  #tell(type: string, data: object): Promise<Grant | undefined> {
    const { stream, agent, call } = this.#spender;
    const command = { type, data: { ...data, agent, call } };
    return answerTo<Grant>({ type: "command", kind: "budget", stream: budgetOf(stream), command }, this.#parts);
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
