import { once } from "node:events";
import type { Worker } from "node:worker_threads";
import { Problem } from "../../../commands/problem.ts";
import { Allowance } from "../bounds/allowance.ts";
import { MEGABYTE, SPLIT_IT, shownSize } from "../bounds/limits.ts";
import { brokeDown } from "../formats/content.ts";
import { startThread } from "./start.ts";
import type { InputOf, Job, OutputOf, Task } from "./tasks.ts";

const CHECK_EVERY_MS = 50;
const IDLE_MS = 10_000;

interface Bounds {
  threads: number;
  /** For one job. */
  milliseconds: number;
  /** By how many bytes the process may grow during one job. */
  growth: number;
}

/** Runs parsers where they hold nothing else up, and can be stopped. */
export class Pool {
  readonly #bounds: Bounds;
  readonly #turns: Allowance;
  /** Each with the timer that will end it. */
  readonly #idle = new Map<Worker, NodeJS.Timeout>();

  constructor(bounds: Bounds) {
    this.#bounds = bounds;
    this.#turns = new Allowance(bounds.threads);
  }

  /** Rejects with a `Problem`, which is `busy` if the machine's load may be the cause, or with the signal's reason. */
  run<Name extends Task>(task: Name, input: InputOf<Name>, signal?: AbortSignal): Promise<OutputOf<Name>> {
    return this.#turns.spend(1, signal, async () => {
      signal?.throwIfAborted();
      const thread = this.#take();

      try {
        const output = await answerOf(thread, { task, input }, this.#bounds, signal);
        this.#rest(thread);
        return output;
      } catch (error) {
        await thread.terminate();
        throw error;
      }
    }) as Promise<OutputOf<Name>>;
  }

  #take(): Worker {
    const [thread = this.#start()] = this.#idle.keys();
    this.#forget(thread);
    thread.ref();

    return thread;
  }

  #start(): Worker {
    // A thread that hits its heap limit with one large value takes the process down, so growth is caught first.
    const thread = startThread(Math.max(256, (2 * this.#bounds.growth) / MEGABYTE));
    return thread.on("error", () => this.#forget(thread)).on("exit", () => this.#forget(thread));
  }

  #rest(thread: Worker): void {
    const end = (): void => {
      this.#forget(thread);
      void thread.terminate();
    };

    thread.unref();
    this.#idle.set(thread, setTimeout(end, IDLE_MS).unref());
  }

  #forget(thread: Worker): void {
    clearTimeout(this.#idle.get(thread));
    this.#idle.delete(thread);
  }
}

async function answerOf(thread: Worker, { task, input }: Job, bounds: Bounds, signal?: AbortSignal): Promise<unknown> {
  const stop = new AbortController();
  const abort = (): void => stop.abort(signal?.reason);
  const watch = watchBounds(bounds, (problem) => stop.abort(problem));
  signal?.addEventListener("abort", abort);

  try {
    const bytes = new Uint8Array(input.bytes);
    thread.postMessage({ task, input: { ...input, bytes } }, [bytes.buffer]);

    const [output] = await once(thread, "message", { signal: stop.signal });
    return output;
  } catch (error) {
    stop.signal.throwIfAborted();
    throw new Problem("invalid", brokeDown(error));
  } finally {
    clearInterval(watch);
    signal?.removeEventListener("abort", abort);
  }
}

/** The whole process is measured, because a thread's heap limit does not count the buffers that a PDF inflates to. */
function watchBounds({ milliseconds, growth }: Bounds, stop: (problem: Problem) => void): NodeJS.Timeout {
  const deadline = performance.now() + milliseconds;
  const ceiling = process.memoryUsage.rss() + growth;

  return setInterval(() => {
    if (performance.now() > deadline) {
      stop(new Problem("busy", `Too slow: it was not read within ${milliseconds / 1000} s. ${SPLIT_IT}`));
    } else if (process.memoryUsage.rss() > ceiling) {
      stop(new Problem("busy", `Too large: reading it took over ${shownSize(growth)} of memory. ${SPLIT_IT}`));
    }
  }, CHECK_EVERY_MS);
}

/** One for the process, whoever asks. No thread starts until there is a job. */
export const pool = new Pool({ threads: 2, milliseconds: 60_000, growth: 1024 * MEGABYTE });
