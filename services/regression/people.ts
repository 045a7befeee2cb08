// The people of a recorded run, who answer its rerun as they answered then.
import type { Command } from "../../commands/command.ts";
import type { CallEvent } from "../../events/call.ts";
import { isObject } from "../../events/json.ts";
import type { History } from "../history/history.ts";
import { isFromOutside, movesIn, type Readers } from "../history/moves.ts";
import type { Wait } from "../runs/waits.ts";

export interface Reply {
  command: Omit<Command, "to">;
  from: string;
}

const NOBODY = "troupe test";

export class People {
  /** Oldest first. `tool` is null for a workflow's approval step. */
  readonly #verdicts: { tool: string | null; type: string; data: object; from: string }[] = [];
  readonly #messages: { text: unknown; from: string }[] = [];

  constructor(history: History, readers: Readers) {
    const asked = new Map<string, string | null>();

    for (const { cause, given, events } of movesIn(history, readers)) {
      if (cause.command === "run.say" && isFromOutside(cause) && isObject(given)) {
        this.#messages.push({ text: given.text, from: cause.from ?? NOBODY });
      }

      for (const { type, data } of events as CallEvent[]) {
        if (type === "approval.requested") asked.set(data.request, data.tool ?? null);
        if (type !== "approval.granted" && type !== "approval.denied") continue;

        const verdict =
          type === "approval.granted"
            ? { type: "run.approve", data: { edit: data.edit } }
            : { type: "run.deny", data: { reason: data.reason } };
        this.#verdicts.push({ ...verdict, tool: asked.get(data.request) ?? null, from: data.by ?? NOBODY });
      }
    }
  }

  /** Their reply to one of the waits, or undefined if they have nothing more to say. */
  replyTo(waits: Wait[]): Reply | undefined {
    const wait = waits.find(({ kind }) => kind === "approval") ?? waits.find(({ kind }) => kind === "message");

    if (wait?.kind === "message") {
      const { text, from } = this.#messages.shift() ?? {};
      return from === undefined ? undefined : { command: { type: "run.say", data: { request: wait.id, text } }, from };
    }
    if (wait?.kind !== "approval") return undefined;

    const [first, ...later] = this.#verdicts.filter(({ tool }) => tool === wait.tool);
    if (first && later.length > 0) this.#verdicts.splice(this.#verdicts.indexOf(first), 1);

    // No tool runs, so a call that they were never asked about is approved.
    const { type = "run.approve", data = {}, from = NOBODY } = first ?? {};
    return { command: { type, data: { ...data, request: wait.id } }, from };
  }
}
