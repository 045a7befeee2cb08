// A fork must not do again what its original did. The kernel knows nothing of that, so this stands before the bus.
import { UNRECORDED, UNRECORDED_SCOPE } from "../../commands/fork.ts";
import { type Call, failed, type Outcome } from "../../commands/letter.ts";
import { type ApprovalQuery, STANDING_APPROVALS, type ToolRequest, toolSubject } from "../../commands/tool.ts";
import { UNTIL_TOOL } from "../../commands/until.ts";
import { idOf, pathOf } from "../../events/address.ts";
import type { Fork } from "../../events/fork.ts";
import { isEnding } from "../../events/run.ts";
import { type Bus, intercepted, type RequestOptions } from "../../infra/bus/port.ts";
import { readHistory } from "../history/history.ts";
import { answerTo, ToolRecord } from "../history/record.ts";
import { BoundedMap } from "../kernel/bounded-map.ts";
import type { Ports } from "../kernel/host.ts";
import { commitsOf } from "../kernel/replay.ts";

const TOOLS = toolSubject("");
const RECORDS_KEPT = 20;

type Parts = Pick<Ports, "bus" | "log" | "decoder" | "actors">;

/** A run's record, and the run that it was itself forked from. */
interface Original {
  record: ToolRecord;
  of: string | undefined;
}

export class Desk {
  readonly #parts: Parts;
  /** Those that have ended. */
  readonly #originals = new BoundedMap<string, Original>(RECORDS_KEPT);

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.log.watch(({ stream, erases }) => erases && this.#originals.delete(stream));
  }

  /** The bus, as the kernel should use it. */
  get bus(): Bus {
    return intercepted(this.#parts.bus, (subject, request, options) => {
      const { fork, ...call } = (subject.startsWith(TOOLS) ? request : {}) as Call<ToolRequest>;
      return fork && this.#call(call.input.tool, call, fork, options);
    });
  }

  async #call(tool: string, call: Call<ToolRequest>, fork: Fork, options?: RequestOptions): Promise<Outcome> {
    const { bus } = this.#parts;
    const make = (made = call): Promise<Outcome> => bus.request(toolSubject(tool), made, options);

    if (tool === UNTIL_TOOL) return make({ ...call, stream: await this.#preparerOf(call.stream) });
    if (fork.calls === "repeat" || call.input.isReadOnly) return make();

    const recorded = await this.#recorded(tool, call, fork.of);
    if (recorded) return answerTo(call.input, recorded);

    const { action, approved, role } = call.input;
    if (action !== "run" || approved || fork.calls === "allow") return make();

    const query: ApprovalQuery = { stream: call.stream, tool, scope: UNRECORDED_SCOPE, role };
    return (await bus.request<boolean>(STANDING_APPROVALS, query).catch(() => false)) ? make() : unrecorded(fork);
  }

  async #recorded(tool: string, call: Call<ToolRequest>, nearest: string): Promise<Outcome | undefined> {
    const seen = new Set<string>();

    for (let root: string | undefined = nearest; root !== undefined && !seen.has(root); ) {
      const { record, of }: Original = await this.#original(root);
      const outcome = record.outcomeOf(tool, call);
      if (outcome) return outcome;

      seen.add(root);
      root = of;
    }
  }

  async #original(root: string): Promise<Original> {
    const known = this.#originals.get(root);
    if (known) return known;

    const history = await readHistory(root, this.#parts);
    const original = { record: new ToolRecord(history, this.#parts), of: history.commits[0]?.origin?.fork?.of };

    const hasEnded = isEnding(history.commits.findLast(({ stream }) => stream === root)?.state);
    if (hasEnded) this.#originals.set(root, original);
    return original;
  }

  /** The protected files of a loop are kept under the name of the run that recorded them. */
  async #preparerOf(stream: string): Promise<string> {
    for await (const { events, copyOf } of commitsOf(this.#parts.log, stream)) {
      if (events.some(({ type }) => type === "agent.loop.prepared")) return copyOf ? copyOf + pathOf(stream) : stream;
    }
    return stream;
  }
}

export function unrecorded({ of }: Fork): Outcome {
  return failed(UNRECORDED, `this is a fork, and run "${idOf(of)}" has no result for this call`);
}
