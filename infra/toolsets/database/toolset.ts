import { Problem } from "../../../commands/problem.ts";
import { type Json, type JsonObject, mapLeaves } from "../../../events/json.ts";
import type { Member, MemberContext, Toolset } from "../port.ts";
import { stopped } from "./failure.ts";

/** How many calls one database is given at once. */
export const AT_ONCE = 4;
const MOST_INPUT = 1024 * 1024;

/** Calls take turns, and closing stops those that are under way. */
export class DatabaseToolset implements Toolset {
  readonly #members: Member[];
  readonly #disconnect: () => Promise<void>;
  readonly #calls = new Map<AbortController, Promise<Json>>();
  readonly #waiting = new Set<() => void>();
  #running = 0;
  #closed: Promise<void> | undefined;

  constructor(members: Member[], disconnect: () => Promise<void> = async () => {}) {
    this.#members = members.map((each) => ({ ...each, run: (input, context) => this.#call(each, input, context) }));
    this.#disconnect = disconnect;
  }

  async members(): Promise<readonly Member[]> {
    return this.#members;
  }

  close(): Promise<void> {
    for (const call of this.#calls.keys()) call.abort();

    this.#closed ??= Promise.allSettled(this.#calls.values()).then(this.#disconnect);
    return this.#closed;
  }

  async #call(member: Member, input: JsonObject, { key, signal }: MemberContext): Promise<Json> {
    if (this.#closed || signal.aborted) throw stopped();
    checkInput(input);

    const call = new AbortController();
    const stop = (): void => call.abort();
    signal.addEventListener("abort", stop);

    const result = this.#inTurn(call.signal, () => member.run(input, { key, signal: call.signal }));
    this.#calls.set(call, result);

    return result.finally(() => {
      signal.removeEventListener("abort", stop);
      this.#calls.delete(call);
    });
  }

  async #inTurn(signal: AbortSignal, work: () => Promise<Json>): Promise<Json> {
    if (this.#running < AT_ONCE) this.#running++;
    else await this.#turn(signal);

    try {
      return await work();
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.#running--;
    }
  }

  #turn(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const take = (): void => {
        this.#waiting.delete(take);
        resolve();
      };

      this.#waiting.add(take);
      signal.addEventListener("abort", () => this.#waiting.delete(take) && reject(stopped()));
    });
  }
}

function checkInput(input: JsonObject): void {
  if (Buffer.byteLength(JSON.stringify(input)) > MOST_INPUT) {
    throw new Problem("invalid", "The arguments are over the limit of 1 MiB. Send them in several calls.");
  }

  // It was rounded when its JSON was read, so it would name another row.
  mapLeaves(input, (leaf) => {
    if (!Number.isInteger(leaf) || Number.isSafeInteger(leaf)) return leaf;

    const remedy = 'Write it as text, or for MongoDB as {"$numberLong": "…"}.';
    throw new Problem("invalid", `${leaf} is too large for a JSON number to hold exactly. ${remedy}`);
  });
}
