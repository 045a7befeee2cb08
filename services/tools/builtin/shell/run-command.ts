import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import type { Cell, Confinement, Sandbox } from "../../../../infra/sandbox/port.ts";
import { Output } from "./output.ts";
import { endGroup, tieToThisProcess } from "./process-group.ts";

/** Both streams go down one pipe, which keeps them in the order that they were written. */
const WITH_MERGED_STREAMS = 'exec /bin/sh -c -- "$0" 2>&1';
const DRAIN_MS = 200;

interface Confined extends Confinement {
  sandbox: Sandbox;
}

interface Conditions {
  dir: string;
  env: NodeJS.ProcessEnv;
  timeout: number;
  signal: AbortSignal;
  /** Without it, the command has all the user's rights. Either way it gets `env` as it is. */
  confined?: Confined;
}

export type Ending =
  { by: "exit"; status: number } | { by: "signal"; signal: string } | { by: "timeout" } | { by: "cancel" };

export interface Result {
  ending: Ending;
  output: string;
  /** Only from a confined command: the protected paths that it created, and that were moved away. */
  displaced?: string[];
}

/** Runs a command in a process group of its own, and resolves only when nothing of that group is left. */
export async function runCommand(command: string, conditions: Conditions): Promise<Result> {
  conditions.signal.throwIfAborted();
  if (!conditions.confined) return runIn(undefined, command, conditions);

  const { sandbox, ...confinement } = conditions.confined;
  const cell = await sandbox.open(confinement, conditions);

  try {
    conditions.signal.throwIfAborted();
    return { ...(await runIn(cell, command, conditions)), displaced: await cell.close() };
  } catch (error) {
    await cell.close();
    throw error;
  }
}

async function runIn(cell: Cell | undefined, command: string, conditions: Conditions): Promise<Result> {
  const [program = "", ...args] = [...(cell?.launcher ?? []), "/bin/sh", "-c", WITH_MERGED_STREAMS, command];

  const shell = spawn(program, args, {
    cwd: conditions.dir,
    env: conditions.env,
    detached: true,
    // Only a sandbox that cannot start writes to the second pipe.
    stdio: ["ignore", "pipe", cell ? "pipe" : "ignore", ...(cell?.descriptors ?? [])],
  });
  if (shell.pid === undefined) {
    const [cause] = await once(shell, "error");
    throw new Error(`The shell could not start in ${conditions.dir}: ${cause.message}`, { cause });
  }

  const untie = tieToThisProcess(shell.pid);
  const output = new Output();
  const pipes = [shell.stdout, shell.stderr].filter((pipe) => pipe !== null);
  for (const pipe of pipes) pipe.setEncoding("utf8").on("data", (text: string) => output.add(text));

  const ending = await endingOf(shell, conditions);
  await endGroup(shell.pid);
  untie();
  await Promise.all(pipes.map(drain));

  return { ending, output: output.text() };
}

/** Waits for the shell itself, and not for its pipe, which a background child may hold open. */
function endingOf(shell: ChildProcess, { timeout, signal }: Conditions): Promise<Ending> {
  return new Promise((resolve) => {
    const end = (ending: Ending) => {
      clearTimeout(timer);
      signal.removeEventListener("abort", cancel);
      resolve(ending);
    };
    const cancel = () => end({ by: "cancel" });
    const timer = setTimeout(() => end({ by: "timeout" }), timeout);

    signal.addEventListener("abort", cancel);
    shell.once("exit", (status, signal) =>
      end(status === null ? { by: "signal", signal: String(signal) } : { by: "exit", status }),
    );
  });
}

/** Reads what is left in the pipe, but does not wait for a process that took it out of the group. */
async function drain(pipe: Readable): Promise<void> {
  if (pipe.closed) return;

  // One more turn of the loop, in case it was too busy to read before the timer came due.
  const timer = setTimeout(() => setImmediate(() => pipe.destroy()), DRAIN_MS);
  await once(pipe, "close");
  clearTimeout(timer);
}
