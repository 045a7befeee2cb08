import type { Command } from "../../commands/command.ts";
import { Problem } from "../../commands/problem.ts";
import { idOf } from "../../events/address.ts";
import type { RunSummary } from "../../services/runs/summary.ts";
import { needsPerson, type Question } from "../../services/runs/waits.ts";
import type { Host } from "./host.ts";
import type { Scenario } from "./scenario.ts";
import type { World } from "./world.ts";

/** A command, and what came of it. */
export interface Sent {
  command: Command;
  fate?: "taken" | Problem;
}

/** Sends each command under one id until some host answers it, and tells the truth about unknown outcomes. */
export class Person {
  readonly sent: Sent[] = [];
  readonly #scenario: Scenario;
  readonly #world: World;
  readonly #answered = new Set<string>();
  #sending: Promise<unknown> = Promise.resolve();

  constructor(scenario: Scenario, world: World) {
    this.#scenario = scenario;
    this.#world = world;
  }

  intend(command: Command) {
    this.sent.push({ command: { id: `command-${this.sent.length}`, ...command } });
  }

  /** Sends, in order, all that has had no answer. It resolves early if the host dies. */
  sendTo(host: Host) {
    this.#sending = this.#sending.then(async () => {
      for (const each of this.sent.filter(({ fate }) => !fate)) {
        if (!host.isDead) each.fate = await Promise.race([fateOf(each.command, host), host.death]);
      }
    });
    return this.#sending;
  }

  /** Whether there was anything to answer. */
  consider({ id: to, waiting }: RunSummary) {
    const before = this.sent.length;

    for (const wait of waiting.filter(needsPerson)) {
      const isCancelling =
        this.#world.commits.findLast(({ stream }) => idOf(stream) === wait.run)?.state === "cancelling";
      const name = `${to} ${wait.id} ${isCancelling}`;
      const answer = this.#answerTo(wait, isCancelling);
      if (!answer || this.#answered.has(name)) continue;

      this.#answered.add(name);
      this.intend({ type: answer.type, to, data: { request: wait.id, ...(answer.data as object) } });
    }
    return this.sent.length > before;
  }

  /** A cancel must withdraw every other request by itself. */
  #answerTo(wait: Question, isCancelling: boolean) {
    if (wait.kind !== "unknown") return isCancelling ? undefined : this.#scenario.answer?.(wait);

    const { label } = wait.input as { label: string };
    const isDone = this.#world.outside.deeds.includes(wait.run.endsWith("-undo") ? `undo ${label}` : label);
    const data = isDone ? { as: "done", output: label } : { as: isCancelling ? "failed" : "retry" };
    return { type: "run.resolve", data };
  }
}

async function fateOf(command: Command, { troupe }: Host): Promise<Sent["fate"]> {
  try {
    await troupe.send(command);
    return "taken";
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}
