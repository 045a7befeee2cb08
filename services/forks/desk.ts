// A fork must not do again what its original did. The kernel knows nothing of that, so this stands before the bus.
import { UNRECORDED, UNRECORDED_SCOPE } from "../../commands/fork.ts";
import { type Call, failed, type Outcome } from "../../commands/letter.ts";
import {
  type ApprovalQuery,
  FILE_WRITERS,
  SHELL,
  STANDING_APPROVALS,
  type ToolRequest,
  toolSubject,
} from "../../commands/tool.ts";
import { UNTIL_TOOL } from "../../commands/until.ts";
import { idOf, pathOf, rootOf } from "../../events/address.ts";
import type { Fork } from "../../events/fork.ts";
import { type Bus, intercepted, type RequestOptions } from "../../infra/bus/port.ts";
import { type Loans, loansAfter, type Stock } from "../history/loans.ts";
import { answerTo, askingIn } from "../history/record.ts";
import { BoundedMap } from "../kernel/bounded-map.ts";
import type { Ports } from "../kernel/host.ts";
import { commitsOf } from "../kernel/replay.ts";
import { originalOf, stockFrom } from "./originals.ts";

const TOOLS = toolSubject("");
const KEPT = 20;

type Parts = Pick<Ports, "bus" | "log" | "decoder" | "actors">;

export class Desk {
  readonly #parts: Parts;
  /** By original, where that and all before it have ended. */
  readonly #stocks = new BoundedMap<string, Stock>(KEPT);
  /** By fork. They are worked out again from its history when they are not here. */
  readonly #loans = new BoundedMap<string, Promise<Loans>>(KEPT);

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.log.watch(({ erases }) => {
      if (erases) for (const kept of [this.#stocks, this.#loans]) kept.clear();
    });
  }

  /** The bus, as the kernel should use it. */
  get bus(): Bus {
    return intercepted(this.#parts.bus, (subject, request, options) => {
      if (!subject.startsWith(TOOLS) || !(request as Call<ToolRequest>).fork) return undefined;

      const { fork, ...call } = request as Call<ToolRequest>;
      return fork && this.#call(call.input.tool, call, fork, options);
    });
  }

  async #call(tool: string, call: Call<ToolRequest>, fork: Fork, options?: RequestOptions): Promise<Outcome> {
    const { bus } = this.#parts;
    const make = (made = call): Promise<Outcome> => bus.request(toolSubject(tool), made, options);

    if (tool === UNTIL_TOOL) return make({ ...call, stream: await this.#preparerOf(call.stream) });
    if (fork.calls === "repeat" || call.input.isReadOnly) return make();

    // A fork's worktree is its own and new, so nothing that the original did to files has been done there.
    const isInWorktree = call.input.workspace?.dir !== undefined;
    if (isInWorktree && FILE_WRITERS.includes(tool)) return make();

    const recorded = isInWorktree && tool === SHELL ? undefined : await this.#recorded(tool, call, fork.of);
    const isRetried = recorded?.status === "unknown" && call.effect.includes(":retry-");
    if (recorded && !isRetried) return answerTo(call.input, recorded);

    const { action, approved, role } = call.input;
    if (action !== "run" || approved || isRetried || fork.calls === "allow") return make();

    const query: ApprovalQuery = { stream: call.stream, tool, scope: UNRECORDED_SCOPE, role };
    return (await bus.request<boolean>(STANDING_APPROVALS, query).catch(() => false)) ? make() : unrecorded(fork);
  }

  async #recorded(tool: string, call: Call<ToolRequest>, original: string): Promise<Outcome | undefined> {
    const [root, stock] = [rootOf(call.stream), await this.#stock(original)];
    const loans =
      this.#loans.get(root) ?? originalOf(root, this.#parts).then(({ record }) => loansAfter(record, stock));

    this.#loans.set(root, loans);
    loans.catch(() => this.#loans.delete(root));
    return (await loans).lend(askingIn(tool, call), stock);
  }

  async #stock(nearest: string): Promise<Stock> {
    const known = this.#stocks.get(nearest);
    if (known) return known;

    let isFinal = true;
    const stock = await stockFrom(nearest, async (root) => {
      const original = await originalOf(root, this.#parts);
      isFinal &&= original.hasEnded;
      return original;
    });

    if (isFinal) this.#stocks.set(nearest, stock);
    return stock;
  }

  /** The protected files of a loop are kept under the name of the run that recorded them. */
  async #preparerOf(stream: string): Promise<string> {
    for await (const { events, copyOf } of commitsOf(this.#parts.log, stream)) {
      if (events.some(({ type }) => type === "agent.loop.prepared")) return copyOf ? copyOf + pathOf(stream) : stream;
    }
    return stream;
  }
}

export function unrecorded({ of, calls }: Fork): Outcome {
  const cause = calls === "ask" ? "has no result for this call" : "was the one that got approval for this call";
  return failed(UNRECORDED, `this is a fork, and run "${idOf(of)}" ${cause}`);
}
