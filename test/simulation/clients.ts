// Those who use the hosts from outside. Each gives up on a host that does not answer, and tries another.
import type { Command } from "../../commands/command.ts";
import { Problem } from "../../commands/problem.ts";
import { sleep } from "../../infra/clock/port.ts";
import { hasEnded } from "../../services/runs/summary.ts";
import { needsPerson, type Wait } from "../../services/runs/waits.ts";
import type { Troupe } from "../../services/system/troupe.ts";
import { history } from "../support/troupe.ts";
import { CHAT, GOODBYE, labelOf, NOTES, TRIP } from "./workload.ts";
import type { World } from "./world.ts";

const PATIENCE = 1500;

export class Clients {
  readonly #world: World;
  readonly #anyHost: () => Troupe;
  #hasSaidAll = false;

  constructor(world: World, anyHost: () => Troupe) {
    this.#world = world;
    this.#anyHost = anyHost;
  }

  /** Resends until there is a receipt or a refusal, and sometimes once more. */
  async send(command: Command): Promise<void> {
    const world = this.#world;
    const answer = await this.#try((troupe) => troupe.send(command).then((receipt) => world.receipts.push(receipt)));

    const isFinal =
      answer instanceof Problem ? ["refused", "invalid"].includes(answer.code) : typeof answer === "number";
    if (isFinal && !world.fault(0.3)) return;

    await sleep(world.clock, 100);
    return this.send(command);
  }

  /** Each message follows the receipt of the one before, and may cross with any reply. */
  async chat() {
    const { clock, random } = this.#world;

    for (const text of NOTES) {
      await sleep(clock, random.below(5000));
      await this.send({ type: "run.say", id: text, to: CHAT, data: { text } });
    }
    this.#hasSaidAll = true;
  }

  /** Answers every request truthfully, and undoes the trip once it has ended, for as long as the simulation goes on. */
  async person() {
    const answered = new Set<string>();
    let isUndoing = false;

    for (;;) {
      await sleep(this.#world.clock, 700);
      const runs = await this.#try((troupe) => troupe.runs());

      for (const { id, waiting, status } of Array.isArray(runs) ? runs : []) {
        if (id === TRIP && hasEnded({ status }) && !isUndoing) {
          isUndoing = true;
          void this.send({ type: "run.undo", id: "undo", to: id });
        }

        for (const wait of waiting.filter((each) => needsPerson(each) && !answered.has(id + each.id))) {
          answered.add(id + wait.id);
          void this.#answer(id, wait, status === "cancelling").then(() => answered.delete(id + wait.id));
        }
      }
    }
  }

  /** Reads what is new, from wherever it had got to. */
  async listen() {
    const { heard } = this.#world;
    const after = heard.at(-1)?.position;
    const events = await this.#try((troupe) => history({ events: (options) => troupe.events({ ...options, after }) }));

    if (Array.isArray(events) && after === heard.at(-1)?.position) heard.push(...events);
  }

  async #answer(to: string, wait: Wait, isCancelling: boolean) {
    const { executions, random } = this.#world;
    const id = this.#world.newId();
    if (wait.kind === "budget") return this.send({ type: "run.fund", id, to, data: { maxCost: wait.maxCost + 1 } });
    if (wait.kind === "message") {
      const data = { request: wait.id, text: GOODBYE };
      return this.#hasSaidAll ? this.send({ type: "run.say", id, to, data }) : undefined;
    }
    if (wait.kind !== "unknown") return this.send({ type: "run.approve", id, to, data: { request: wait.id } });

    const label = labelOf(wait.run, wait.input as { label: string });
    const otherwise = isCancelling || random.chance(0.2) ? "failed" : "retry";
    const as = executions.some((execution) => execution.label === label) ? "done" : otherwise;
    return this.send({ type: "run.resolve", id, to, data: { request: wait.id, as, output: label } });
  }

  #try<Answer>(ask: (troupe: Troupe) => Promise<Answer>): Promise<Answer | Error | undefined> {
    const timeout = sleep(this.#world.clock, PATIENCE).then(() => undefined);
    return Promise.race([ask(this.#anyHost()).catch((error: Error) => error), timeout]);
  }
}
