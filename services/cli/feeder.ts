import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../runs/run.ts";
import { piped } from "./terminal/input.ts";
import { print, say } from "./terminal/output.ts";
import { replyIn } from "./terminal/summary.ts";

/** Gives a conversation the lines of a pipe, each once the one before has its reply. */
export class Feeder {
  readonly #prints: boolean;
  #lines: AsyncIterator<string> | undefined;
  /** Until it has, the reply that the conversation is paused on is an old one. */
  #hasFed = false;
  /** The reply that it has printed already. */
  lastReply: string | undefined;

  constructor({ prints }: { prints: boolean }) {
    this.#prints = prints;
  }

  /** Undefined at the end of the input, or on an abort. */
  async next(signal: AbortSignal | undefined): Promise<string | undefined> {
    this.#lines ??= createInterface({ input: piped("line"), signal })[Symbol.asyncIterator]();

    for (;;) {
      const { done, value } = await this.#lines.next();
      if (done) return undefined;
      if (value.trim() === "") continue;

      this.#hasFed = true;
      return value;
    }
  }

  /** For a run that has come to rest. False if it was given nothing more. */
  async feed(run: Run, signal: AbortSignal): Promise<boolean> {
    const reply = replyIn(await run.summary());
    if (reply === undefined) return this.#giveUp(signal);

    // It comes before the next line is read, since the writer may be waiting for it.
    if (this.#hasFed && this.#prints) {
      print(`${reply}\n`);
      this.lastReply = reply;
    }

    const message = await this.next(signal);
    if (message !== undefined) await run.say(message);
    return message !== undefined;
  }

  /** A pipe that is still open is not waited for. */
  async #giveUp(signal: AbortSignal): Promise<false> {
    const unsent = await Promise.race([this.next(signal), sleep(0)]);
    if (unsent) say("The conversation is not waiting for a message, so the rest were not sent.");
    return false;
  }
}
