import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../events/failure.ts";
import { Customer } from "./customer.ts";
import { type Job, MIX } from "./jobs.ts";
import type { Stage } from "./stage.ts";

/** How long any job may take once nothing is going wrong. */
const CALM = 120_000;

/** Keeps a number of jobs going at all times. */
export class Load {
  readonly customer: Customer;
  readonly #stage: Stage;
  readonly #open = new Set<Promise<void>>();
  #isOver = false;
  finished = 0;

  constructor(stage: Stage) {
    this.#stage = stage;
    this.customer = new Customer(stage);
  }

  start(lanes: number, mix: Job[] = MIX): void {
    const lane = async (): Promise<void> => {
      while (!this.#isOver) await this.#run(this.#stage.random.pick(mix)).then(() => sleep(10));
    };
    for (let n = 0; n < lanes; n++) void lane();
  }

  /** Adds jobs at a steady pace, so that there is new work even while the old is held up. */
  async drip(every: number, mostOpen: number): Promise<void> {
    for (; !this.#isOver; await sleep(every)) {
      if (this.#open.size < mostOpen) void this.#run(this.#stage.random.pick(MIX));
    }
  }

  /** Runs one more job, which must end while all else stays as it is. */
  async probe(job: Job, when: string): Promise<void> {
    if (!(await endsInTime(this.#run(job)))) throw new Error(`A new job did not end ${when}.`);
  }

  /** Starts no more jobs, and waits for the rest. */
  async calm(): Promise<void> {
    this.#isOver = true;
    if (!(await endsInTime(Promise.all(this.#open)))) this.#stage.faults.push(`${this.#open.size} jobs never ended.`);
    this.customer.leave();
  }

  #run(job: Job): Promise<void> {
    const running = job(this.customer, this.#stage)
      .then(
        () => void this.finished++,
        (error) => void this.#stage.faults.push(`A job failed: ${messageOf(error)}`),
      )
      .finally(() => this.#open.delete(running));

    this.#open.add(running);
    return running;
  }
}

function endsInTime(work: Promise<unknown>): Promise<boolean> {
  return Promise.race([work.then(() => true), sleep(CALM, false, { ref: false })]);
}
