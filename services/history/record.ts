import type { Call, Outcome } from "../../commands/letter.ts";
import type { ToolRequest } from "../../commands/tool.ts";
import { pathOf } from "../../events/address.ts";
import { canonical, type Json } from "../../events/json.ts";
import type { History } from "./history.ts";
import { movesIn, type Readers } from "./moves.ts";
import { type ToolCall, toolCallsEndedBy } from "./tool-calls.ts";

/** The failures of a call that did reach its tool. */
const MADE = ["tool", "output", "timeout"];

/** The results of a run's tool calls, for another run to be given in place of making them. */
export class ToolRecord {
  readonly calls: ToolCall[] = [];
  readonly #byInput = new Map<string, ToolCall[]>();

  constructor(history: History, readers: Readers) {
    for (const move of movesIn(history, readers)) {
      for (const call of toolCallsEndedBy(move)) if (!call.error || MADE.includes(call.error.code)) this.#add(call);
    }
  }

  has(tool: string, input: Json): boolean {
    return this.#byInput.has(keyOf(tool, input));
  }

  /** Of several equal calls, the one at the same place in the run; else the one nearest before it. */
  outcomeOf(tool: string, { stream, effect, input }: Call<ToolRequest>): Outcome | undefined {
    const equals = this.#byInput.get(keyOf(tool, input.input)) ?? [];
    const here = equals.filter((call) => pathOf(call.stream) === pathOf(stream));
    const id = effect.replace(/(~\d+)?(:.*)?$/, "");
    const tries = here.filter((call) => call.id === id);
    const attempt = Number(/~(\d+)/.exec(effect)?.[1] ?? 1);

    const earlier = here.findLast((call) => call.id.localeCompare(id, "en", { numeric: true }) < 0);
    const call = tries[attempt - 1] ?? tries.at(-1) ?? earlier ?? equals[0];
    return call && outcomeOf(call);
  }

  #add(call: ToolCall): void {
    const key = keyOf(call.tool.name, call.input);

    this.calls.push(call);
    if (!this.#byInput.get(key)?.push(call)) this.#byInput.set(key, [call]);
  }
}

export function outcomeOf({ output: value, error }: ToolCall): Outcome {
  return error ? { status: "failed", error, isBorrowed: true } : { status: "done", value, isBorrowed: true };
}

/** What a tool would say, had it done as recorded. */
export function answerTo({ action }: ToolRequest, recorded: Outcome): Outcome {
  if (action === "run") return recorded;
  if (action === "screen") return { status: "done", value: { approved: false } };
  return { status: "done", value: recorded.status === "done" ? { output: recorded.value } : null, isBorrowed: true };
}

function keyOf(tool: string, input: Json): string {
  return `${tool} ${canonical(input)}`;
}
