// Where a thread starts. The build makes this a bundle of its own, `reading-thread.js`.
import { parentPort } from "node:worker_threads";
import { type Job, TASKS } from "./tasks.ts";

// An error that nothing catches ends the thread, and reaches whoever waits for it.
parentPort?.on("message", ({ task, input }: Job) => {
  TASKS[task](input as never).then(
    (output) => parentPort?.postMessage(output),
    (error: unknown) =>
      process.nextTick(() => {
        throw error;
      }),
  );
});
