import { setTimeout as sleep } from "node:timers/promises";
import { hasEnded, type RunSummary } from "../../services/runs/summary.ts";
import type { Wait } from "../../services/runs/waits.ts";
import type { Stage } from "./stage.ts";
import type { Answer, Given, Operation } from "./subject.ts";

const POLL = 150;
const LONGEST_POLL = 2000;
/** After these it is right to ask again. */
const PASSING = ["died", "storage", "unavailable", "busy", "closed"];

/** Uses Troupe as a careful client would: each command has an id, and is sent until it has a receipt. */
export class Customer {
  /** The passing errors that it has met, by message. */
  readonly errors = new Map<string, number>();
  readonly #stage: Stage;
  #serial = 0;
  #hasLeft = false;

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  newId(prefix: string): string {
    return `${prefix}-${++this.#serial}`;
  }

  /** Whatever it is waiting for then rejects. */
  leave(): void {
    this.#hasLeft = true;
  }

  async ask<Name extends Operation>(name: Name, given: Given<Name>): Promise<Answer<Name>> {
    const { doors, random } = this.#stage;

    for (; !this.#hasLeft; await sleep(POLL / 3)) {
      const door = random.pick(doors.flatMap(({ subject }) => (subject?.state === "ready" ? subject : [])));

      try {
        if (door) return await door.ask(name, given);
      } catch (error) {
        const { code, message } = Object(error);
        if (!PASSING.includes(code)) throw error;
        this.errors.set(message, (this.errors.get(message) ?? 0) + 1);
      }
    }
    throw new Error("The customer has left.");
  }

  /** Gives the receipt's position. Some are sent again after their receipt, as if that had been lost on its way. */
  async send(type: string, to: string, data: object): Promise<string> {
    const command = { type, to, id: this.newId("command") };

    for (;;) {
      const { position } = await this.ask("send", { ...command, data });
      this.#stage.ledger.write({ type: "acknowledged", command, position });
      if (!this.#stage.random.chance(0.1)) return position;
    }
  }

  /** Answers all that a run asks, until it ends. */
  async attend(id: string): Promise<RunSummary> {
    for (let pause = POLL; ; pause = Math.min(1.5 * pause, LONGEST_POLL)) {
      const summary = await this.ask("summary", id);
      if (hasEnded(summary) || summary.status === "quarantined") return summary;

      for (const wait of summary.waiting) await this.#answer(id, wait);
      if (summary.waiting.length > 0) pause = POLL;
      await sleep(pause);
    }
  }

  async until(isSo: () => Promise<boolean>): Promise<void> {
    while (!(await isSo())) await sleep(POLL);
  }

  async #answer(id: string, wait: Wait): Promise<void> {
    const request = wait.id;

    if (wait.kind === "approval") await this.send("run.approve", id, { request });
    if (wait.kind === "message") await this.send("run.say", id, { request, text: "Yes." });
    if (wait.kind !== "unknown") return;

    const { ledger } = this.#stage;
    const payment = `${id}#${Object(wait.input).n}`;
    const resolution = ledger.isPaid(payment) ? { as: "done", output: "paid" } : { as: "retry" };

    try {
      const position = await this.send("run.resolve", id, { request, ...resolution });
      if (resolution.as === "retry") ledger.write({ type: "retried", payment, position });
    } catch (error) {
      // The call's own result may come late, and settle it first.
      if (Object(error).code !== "refused") throw error;
    }
  }
}
