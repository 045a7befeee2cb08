import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { Operations } from "./inside/member.ts";

export type Operation = keyof Operations;
export type Given<Name extends Operation> = Parameters<Operations[Name]>[0];
export type Answer<Name extends Operation> = Awaited<ReturnType<Operations[Name]>>;

export interface Launch {
  /** Node's arguments. */
  args: string[];
  dir: string;
  env: Record<string, string>;
  /** The files for its tools' marks, and for what it writes to standard error. */
  marks: string;
  output: string;
  onLine(line: string): void;
}

/** One real process of the built product: the command `troupe host`, or a member. */
export class Subject {
  /** False if it ended first. */
  readonly ready: Promise<boolean>;
  readonly ended: Promise<void>;
  /** A host says which it is. */
  host: string | undefined;
  state: "starting" | "ready" | "ended" = "starting";
  wasTold = false;
  diedInCall = false;
  lastWords = "";
  readonly #child: ChildProcess;
  readonly #asked = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
  #serial = 0;

  constructor({ args, dir, env, marks, output, onLine }: Launch) {
    writeFileSync(marks, "");
    this.#child = spawn(process.execPath, args, {
      cwd: dir,
      env: { PATH: process.env.PATH, CALL_MARKS: marks, ...env },
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    });

    this.#child.on("message", (answer) => this.#hear(Object(answer)));
    createInterface(this.#child.stderr as Readable).on("line", (line) => {
      appendFileSync(output, `${line}\n`);
      this.lastWords = `${this.lastWords.slice(-2000)}${line}\n`;
      onLine(line);
    });

    this.ended = once(this.#child, "close").then(() => this.#end(marks));
    this.ready = new Promise((resolve) => {
      void this.ended.then(() => resolve(false));
      createInterface(this.#child.stdout as Readable).once("line", (line) => {
        const { status, host, error = "" } = JSON.parse(line);
        this.host = host;
        this.lastWords += error;
        if (status !== "ready") return;

        this.state = "ready";
        resolve(true);
      });
    });
  }

  /** Only a member answers. It rejects with the code `died` if the process ends first. */
  ask<Name extends Operation>(name: Name, given: Given<Name>): Promise<Answer<Name>> {
    return new Promise((resolve, reject) => {
      if (this.state === "ended") throw died();

      this.#asked.set(++this.#serial, { resolve, reject });
      this.#child.send({ id: this.#serial, name, given }, () => {});
    });
  }

  stop(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    this.wasTold = true;
    this.#child.kill(signal);
    return this.ended;
  }

  #hear({ id, value, error }: { id: number; value: never; error?: { message: string } }): void {
    if (error) this.#asked.get(id)?.reject(Object.assign(new Error(error.message), error));
    else this.#asked.get(id)?.resolve(value);
    this.#asked.delete(id);
  }

  #end(marks: string): void {
    const text = readFileSync(marks, "utf8");
    rmSync(marks);

    this.state = "ended";
    this.diedInCall = text.split("+").length > text.split("-").length;
    for (const { reject } of this.#asked.values()) reject(died());
  }
}

function died(): Error {
  return Object.assign(new Error("Its process died."), { code: "died" });
}
