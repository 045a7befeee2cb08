import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { ownCommand } from "../process.ts";
import { painterFor } from "../terminal/colour.ts";
import { EXIT, say, shellWord } from "../terminal/output.ts";

/** Time to read, for someone who is watching. */
const PAUSE = 2000;

interface Manner {
  /** Whether it has the terminal, to put a run's requests to the user. */
  mayAsk?: boolean;
  /** Its exit status. */
  expected?: number;
}

/** A command of the tour ended in a way that the rest cannot build on. It has said why. */
export class Detour extends Error {
  readonly status: number;

  constructor(status: number) {
    super(`A command of the tour ended with status ${status}.`);
    this.status = status;
  }
}

/** Tells the tour, and types its commands. Each is a process of its own, as it would be for the user. */
export class Guide {
  readonly dir: string;
  readonly signal: AbortSignal;
  readonly #paint = painterFor(process.stderr);
  #chapters = 0;

  constructor(dir: string, signal: AbortSignal) {
    this.dir = dir;
    this.signal = signal;
  }

  async chapter(title: string, text: string): Promise<void> {
    if (this.#chapters > 0) await this.#pause();

    process.stderr.write(`\n${this.#paint("bold", `${++this.#chapters}. ${title}`)}\n`);
    say(text);
    await this.#pause();
  }

  /** Shows a command, and starts it. All that it prints goes to standard error. */
  launch(words: string[], { mayAsk = false }: Manner = {}): ChildProcess {
    this.signal.throwIfAborted();
    process.stderr.write(`\n${this.#paint("cyan", `$ troupe ${words.map(shellWord).join(" ")}`)}\n`);

    // In a group of its own, it hears a Ctrl-C once, from here.
    const stdio: StdioOptions = [mayAsk ? "inherit" : "ignore", process.stderr, process.stderr];
    const child = spawn(...ownCommand(words), { cwd: this.dir, stdio, detached: true });
    const stop = (): void => void child.kill("SIGINT");

    this.signal.addEventListener("abort", stop);
    return child.once("exit", () => this.signal.removeEventListener("abort", stop));
  }

  /** Runs a command to its end, which must be the one that is expected. */
  async type(words: string[], { expected = EXIT.done, ...manner }: Manner = {}): Promise<void> {
    const [status] = await once(this.launch(words, manner), "exit");
    if (status !== expected) throw new Detour(status || EXIT.failed);
  }

  async #pause(): Promise<void> {
    if (process.stderr.isTTY) await sleep(PAUSE, undefined, { signal: this.signal });
  }
}
