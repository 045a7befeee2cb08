import { type Call, failed, type Outcome } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import { type ToolRequest, toolSubject } from "../../commands/tool.ts";
import { listingSubject } from "../../commands/toolset.ts";
import type { ToolDefinition } from "../../events/definitions.ts";
import { messageOf } from "../../events/failure.ts";
import type { Stop } from "../../infra/bus/port.ts";
import { sleep } from "../../infra/clock/port.ts";
import type { Member, Toolset } from "../../infra/toolsets/port.ts";
import type { Scrub } from "../kernel/plain.ts";
import type { Terms } from "../project/toolsets/terms.ts";
import { type Answerer, answererOf, type ToolParts } from "../tools/serve.ts";
import { idleTerms, type Offer, offersOf } from "./members.ts";

/** A server that is fetched as it starts, by npx or the like, can take this long. */
const LIST_WITHIN = 90_000;

interface Parts extends ToolParts {
  scrub: Scrub;
  warn(message: string): void;
}

/** One toolset on the bus. Its service is not contacted until a run needs it. */
export class ServedToolset {
  readonly #name: string;
  readonly #terms: Terms;
  readonly #open: () => Promise<Toolset>;
  readonly #parts: Parts;
  readonly #stops: Stop[];
  readonly #answerers = new WeakMap<Offer, Answerer>();
  readonly #inFlight = new Set<Promise<Outcome>>();
  #opened: Promise<Toolset> | undefined;
  #known: { members: readonly Member[]; offers: Map<string, Offer> } | undefined;

  constructor(name: string, terms: Terms, open: () => Promise<Toolset>, parts: Parts) {
    this.#name = name;
    this.#terms = terms;
    this.#open = open;
    this.#parts = parts;

    this.#stops = [
      parts.bus.serve(listingSubject(name), () => this.#list()),
      parts.bus.serve<Call<ToolRequest>>(toolSubject(name), (call, signal) => {
        const outcome: Promise<Outcome> = this.#answer(call, signal).finally(() => this.#inFlight.delete(outcome));
        this.#inFlight.add(outcome);
        return outcome;
      }),
    ];
  }

  /** It takes no more calls, and lets those in flight end. */
  async retire(): Promise<void> {
    for (const stop of this.#stops.splice(0)) stop();
    await Promise.allSettled(this.#inFlight);
    await this.close();
  }

  async close(): Promise<void> {
    for (const stop of this.#stops.splice(0)) stop();
    await (await this.#opened?.catch(() => undefined))?.close();
  }

  async #list(): Promise<ToolDefinition[]> {
    return [...(await this.#offers()).values()].map(({ definition }) => definition);
  }

  async #answer(call: Call<ToolRequest>, signal: AbortSignal): Promise<Outcome> {
    const offers = await this.#offers(signal).catch((error: Problem) => error);
    if (offers instanceof Problem) return failed("unavailable", `It was not run. ${offers.message}`);

    const { tool: name } = call.input;
    const offer = offers.get(name);
    if (!offer) return failed("invalid", `${this.#name} has no tool ${name} now.${suggest(name, offers.keys())}`);

    const answer = this.#answerers.get(offer) ?? answererOf(offer.tool, this.#parts);
    this.#answerers.set(offer, answer);
    return answer(call, signal);
  }

  async #offers(signal?: AbortSignal): Promise<Map<string, Offer>> {
    const listed = new AbortController();
    const late = sleep(
      this.#parts.clock,
      LIST_WITHIN,
      signal ? AbortSignal.any([signal, listed.signal]) : listed.signal,
    );

    try {
      const members = await Promise.race([this.#members(), late]);
      if (!members) throw new Error(signal?.aborted ? "the call was cancelled" : "it did not answer in 90 seconds");

      if (members !== this.#known?.members) this.#known = { members, offers: this.#offersOf(members) };
      return this.#known.offers;
    } catch (error) {
      const cause = this.#parts.scrub(messageOf(error)).replace(/[^.?]$/, "$&.");
      throw new Problem("invalid", `${this.#name} cannot be used: ${cause}`);
    } finally {
      listed.abort();
    }
  }

  #offersOf(members: readonly Member[]): Map<string, Offer> {
    const offers = offersOf(this.#name, members, this.#terms);

    // A server that is disabled has no tools, and that is no mistake.
    if (members.length > 0) for (const { message } of idleTerms(members, this.#terms)) this.#parts.warn(message);
    return offers;
  }

  async #members(): Promise<readonly Member[]> {
    this.#opened ??= this.#open().catch((error: unknown) => {
      this.#opened = undefined;
      throw error;
    });
    return (await this.#opened).members();
  }
}
