// The provider's side of the two actors that a call must square with: its model's breaker, and its tree's budget.
import type { Grant } from "../../commands/budget.ts";
import type { Call, CommandLetter, Receipt } from "../../commands/letter.ts";
import type { ModelCall } from "../../commands/model.ts";
import type { Health } from "../../commands/provider.ts";
import { actorStream, budgetOf, pathOf } from "../../events/address.ts";
import type { Shortfall } from "../../events/budget.ts";
import type { Failure } from "../../events/failure.ts";
import type { Capabilities } from "../../events/model.ts";
import { worstCase } from "../../events/price.ts";
import type { Presence } from "../../infra/presence/port.ts";
import type { Logger } from "../logging/logger.ts";

/** In tokens: the output limit that is worth having while other calls may free more, and the least that is of use. */
const FAIR_OUTPUT = 4096;
const LEAST_OUTPUT = 256;

export type Recorder = (letter: CommandLetter) => Promise<Receipt>;

export interface BookParts {
  record: Recorder;
  presence: Presence;
  logger: Logger;
}

/** What a call may write. Undefined if it must ask again, when another call has ended. */
export type Allowance = { maxTokens: number | undefined } | { shortfall: Shortfall } | undefined;

export class Books {
  readonly #call: Call<ModelCall>;
  readonly #parts: BookParts;
  /** Names this attempt within its tree. */
  readonly #id: string;

  constructor(call: Call<ModelCall>, parts: BookParts) {
    this.#call = call;
    this.#parts = parts;
    this.#id = `${pathOf(call.stream)}#${call.effect}@${call.attempt}`;
  }

  get isPaid(): boolean {
    const { price, caps } = this.#call.input;
    return Boolean(price?.length) && caps.length > 0;
  }

  admit(): Promise<Health> {
    return this.#tellBreaker("provider.admit", {});
  }

  report(data: { admittedAt: number; capabilities: Capabilities; error?: Failure }): Promise<Health> {
    return this.#tellBreaker("provider.report", data);
  }

  /** Nothing may be sent until this gives a limit. If the log cannot be reached, the answer is to ask again. */
  async reserve(): Promise<Allowance> {
    const { request, tokens, price, caps, insists, hasWebhook } = this.#call.input;
    if (!this.isPaid) return { maxTokens: request.maxTokens };

    const { presence } = this.#parts;
    const { reading, eachWritten } = worstCase(price ?? [], tokens.most);
    const wanted = request.maxTokens ?? 0;
    const priceOf = (output: number): number => reading + eachWritten * (insists ? wanted : Math.min(output, wanted));

    const amounts = { most: priceOf(wanted), fair: priceOf(FAIR_OUTPUT), least: priceOf(LEAST_OUTPUT) };
    const grant = await this.#tellBudget("budget.reserve", { caps, hasWebhook, host: presence.host, ...amounts });

    if ("shortfall" in grant) return grant;
    if ("amount" in grant) {
      return { maxTokens: grant.amount >= amounts.most ? wanted : Math.floor((grant.amount - reading) / eachWritten) };
    }

    const gone = grant.holders.filter(
      (host) => host !== presence.host && ["dead", "suspect"].includes(presence.check(host)),
    );
    for (const host of gone) await this.#tellBudget("budget.forfeit", { host });
  }

  /** Without a cost, or if this cannot be recorded, the whole reservation stays spent. */
  async settle(cost: number | undefined): Promise<void> {
    await this.#tellBudget("budget.settle", { cost });
  }

  /** The breaker only saves calls, so one that cannot be asked stops none. */
  #tellBreaker(type: string, data: object): Promise<Health> {
    const { stream, input } = this.#call;
    const command = { type, data: { ...data, call: `${stream}${this.#id}` } };
    return this.#tell("provider", actorStream("provider", input.request.model), command, { isSound: false });
  }

  #tellBudget(type: string, data: object): Promise<Grant> {
    const { stream } = this.#call;
    const command = { type, data: { ...data, agent: pathOf(stream), call: this.#id } };
    return this.#tell<Grant>("budget", budgetOf(stream), command, { holders: [] });
  }

  async #tell<Answer>(
    kind: string,
    stream: string,
    command: CommandLetter["command"],
    otherwise: Answer,
  ): Promise<Answer> {
    try {
      return ((await this.#parts.record({ type: "command", kind, stream, command })).answer as Answer) ?? otherwise;
    } catch (error) {
      this.#parts.logger.warn({ stream, command: command.type, error }, "the books of a model call were not kept");
      return otherwise;
    }
  }
}
