import { type IExecuteFunctions, NodeOperationError, sleep } from "n8n-workflow";
import { type Ask, ask, GatewayError } from "../../gateway/request.ts";

const FIRST_PAUSE = 250;
const LONGEST_PAUSE = 4000;

/** A span of time in which requests are tried again while the gateway is away or busy. */
export class Patience {
  readonly #context: IExecuteFunctions;
  readonly #deadline: number;
  #pauses = 0;

  constructor(context: IExecuteFunctions, seconds: number) {
    this.#context = context;
    this.#deadline = Date.now() + seconds * 1000;
  }

  get secondsLeft(): number {
    return Math.max(0, this.#deadline - Date.now()) / 1000;
  }

  /** For what is safe to ask twice. */
  ask<Answer>(request: Ask): Promise<Answer> {
    return ask<Answer>(this.#context, request).catch(async (error: unknown) => {
      if (error instanceof GatewayError && error.isPassing && (await this.pause())) return this.ask(request);
      throw error;
    });
  }

  /** False if the time is up. It throws if the execution has been stopped. */
  async pause(): Promise<boolean> {
    if (this.#context.getExecutionCancelSignal()?.aborted) {
      throw new NodeOperationError(this.#context.getNode(), "The execution was stopped. That does not cancel a run.");
    }
    if (this.secondsLeft === 0) return false;

    await sleep(Math.min(FIRST_PAUSE * 2 ** this.#pauses++, LONGEST_PAUSE, this.secondsLeft * 1000));
    return true;
  }
}
