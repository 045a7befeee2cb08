import type { Command } from "../../commands/command.ts";
import { isFinal, Problem } from "../../commands/problem.ts";
import { isEnding } from "../../events/run.ts";
import { sleep } from "../../infra/clock/port.ts";
import type { Fleet } from "./fleet.ts";
import type { Host } from "./host.ts";
import type { World } from "./world.ts";

const PATIENCE = 1500;
const PAUSE = 100;
const SILENCE = new Error("simulated: the host did not answer");

type Ask<Answer> = (host: Host) => Promise<Answer>;

/** Uses the hosts from outside. It gives up on one that does not answer, and tries another. */
export class Client {
  readonly world: World;
  readonly #fleet: Fleet;

  constructor(world: World, fleet: Fleet) {
    this.world = world;
    this.#fleet = fleet;
  }

  pause(atMost: number) {
    return sleep(this.world.clock, this.world.random.below(atMost));
  }

  /** One try, on any host. An error that no fault explains is a breach. */
  try<Answer>(ask: Ask<Answer>, patience = PATIENCE) {
    const { clock, random, breaches } = this.world;
    const host = random.pick(this.#fleet.open);

    return new Promise<Answer | Error>((resolve) => {
      clock.after(host ? patience : 0, () => resolve(SILENCE));
      if (!host) return;

      host.work(ask).then(resolve, (error: Error) => {
        if (!(error instanceof Problem || error.message.includes("simulated") || !host.isOpen)) breaches.push(error);
        resolve(error);
      });
    });
  }

  /** Tries until there is an answer or a refusal. */
  async ask<Answer>(ask: Ask<Answer>): Promise<Answer | Problem> {
    for (let patience = PATIENCE; ; patience += PAUSE) {
      const answer = await this.try(ask, patience);
      if (!(answer instanceof Error) || isFinal(answer)) return answer as Answer | Problem;
      await sleep(this.world.clock, PAUSE);
    }
  }

  /** The same, where a refusal would be wrong. */
  async insist<Answer>(ask: Ask<Answer>) {
    const answer = await this.ask(ask);
    if (answer instanceof Problem) throw answer;
    return answer;
  }

  /** Gives the refusal, if there is one. Sometimes it sends once more after the answer. */
  async offer(given: Command) {
    const { world } = this;
    const command = { id: world.newId(), ...given };
    const send: Ask<unknown> = async ({ troupe }) => world.receipts.push(await troupe.send(command));

    const answer = await this.ask(send);
    if (world.fault("repeated command")) world.later(world.random.below(1000), () => this.try(send));
    return answer instanceof Problem ? answer : undefined;
  }

  async send(command: Command) {
    const refusal = await this.offer(command);
    if (refusal) throw refusal;
  }

  /** Starts a run, now and then cancels it, and resolves when it has ended. */
  async run(start: Command, { ending = "completed", cancels = 0.25 } = {}) {
    const { runs, random, journal } = this.world;

    runs.set(start.to, ending);
    await this.send(start);

    if (random.chance(cancels)) void this.#cancel(start.to);
    await journal.until(() => isEnding(journal.stateOf(start.to)) || journal.erased.has(start.to));
  }

  async #cancel(to: string) {
    await this.pause(this.world.random.pick([200, 3000]));
    if (isEnding(this.world.journal.stateOf(to))) return;

    this.world.cancelled.add(to);
    await this.offer({ type: "run.cancel", to });
  }
}
