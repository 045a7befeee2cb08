import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { getDefaultEnvironment } from "@modelcontextprotocol/sdk/client/stdio.js";
import { withinGrace } from "./grace.ts";

const MOST_LAST_WORDS = 2000;

export interface Program {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
  /** Ends a process group, and resolves once it has gone. */
  endGroup(group: number): Promise<void>;
}

/** A server in a process group of its own, because npx and the like run the real one as their child. */
export class ServerProcess {
  readonly input: Writable;
  readonly output: Readable;
  /** Says how it ended, once all that it wrote has been read. */
  readonly ended: Promise<string>;
  readonly #group: number;
  readonly #watcher: ChildProcess;
  readonly #endGroup: Program["endGroup"];
  #stderr = "";
  #stopped: Promise<void> | undefined;

  static async start({ command, args, env, cwd, endGroup }: Program): Promise<ServerProcess> {
    const child = spawn(command, args, { cwd, env: { ...getDefaultEnvironment(), ...env }, detached: true });
    if (child.pid !== undefined) return new ServerProcess(child, child.pid, endGroup);

    const [cause] = await once(child, "error");
    const remedy = command.includes(" ") ? 'Put its arguments under "args"' : "Install it, or give its full path";
    throw new Error(
      cause.code === "ENOENT" ? `There is no command "${command}". ${remedy}` : `It did not start: ${cause.message}`,
    );
  }

  private constructor(child: ChildProcessWithoutNullStreams, group: number, endGroup: Program["endGroup"]) {
    this.input = child.stdin;
    this.output = child.stdout;
    this.ended = this.#ending(child);
    this.#group = group;
    this.#watcher = watcherOf(group);
    this.#endGroup = endGroup;

    child.stderr.setEncoding("utf8").on("data", (text: string) => this.#overhear(text));

    // A request keeps this process alive by its timer. An idle server must not.
    child.unref();
    for (const pipe of [child.stdin, child.stdout, child.stderr]) (pipe as Socket).unref().on("error", () => {});
  }

  /** The end of its standard error, as a part of a message. */
  get lastWords(): string {
    const text = this.#stderr.trim();
    return text && ` Its standard error ends:\n${text}`;
  }

  stop(): Promise<void> {
    this.#stopped ??= this.#stop();
    return this.#stopped;
  }

  async #stop(): Promise<void> {
    this.input.end();
    await withinGrace(this.ended);

    await this.#endGroup(this.#group);
    this.#watcher.kill("SIGKILL");
  }

  async #ending(child: ChildProcess): Promise<string> {
    const drained = new Promise((resolve) => child.once("close", resolve));
    const [status, signal] = await once(child, "exit");

    // A child of its own may hold the pipes open.
    await withinGrace(drained);
    return `The server ${signal ? `was killed by ${signal}` : `exited with status ${status}`}.${this.lastWords}`;
  }

  /** It is cut between words, since half a secret would not be recognised and hidden. */
  #overhear(text: string): void {
    const all = this.#stderr + text;
    this.#stderr = all.length > MOST_LAST_WORDS ? all.slice(-MOST_LAST_WORDS).replace(/^\S*/, "") : all;
  }
}

/** Ends the group when a pipe from this process closes, however it died. SIGTERM lets `docker run` pass the word on. */
function watcherOf(group: number): ChildProcess {
  const script = `read -r _; kill -s TERM -- -${group} && sleep 2 && kill -s KILL -- -${group}`;
  const watcher = spawn("/bin/sh", ["-c", script], { detached: true, stdio: ["pipe", "ignore", "ignore"], env: {} });

  // Without a shell, the end of its input still tells the server to leave.
  watcher.on("error", () => {}).unref();
  return watcher;
}
