import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Random } from "../simulation/random.ts";
import { CLI } from "../support/cli.ts";
import { type OnFinished, startServers } from "../support/cluster.ts";
import { Ledger } from "./ledger.ts";
import { writeProject } from "./project.ts";
import { Subject } from "./subject.ts";

type Env = Record<string, string>;

/** What a trial counted, by the words that it is printed with. */
export type Figures = Record<string, number | string>;

/** Some calls stay on their host, and others must cross to another. */
const SHARES = [[], [], ["--actors", "agent,workflow,plugins"], ["--actors", "provider,tools"]];

/** A place for one process at a time. */
export class Seat {
  /** Added to the environment of each later process. */
  env: Env = {};
  subject: Subject | undefined;
  readonly #launch: (env: Env) => Subject;

  constructor(launch: (env: Env) => Subject) {
    this.#launch = launch;
  }

  launch(): Subject {
    this.subject = this.#launch(this.env);
    return this.subject;
  }

  /** Resolves with a process that is taking work, and starts one if need be. */
  async fill(): Promise<Subject> {
    const subject = this.subject && this.subject.state !== "ended" ? this.subject : this.launch();
    if (await subject.ready) return subject;
    throw new Error(`A process did not start:\n${subject.lastWords}`);
  }

  async empty(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    await this.subject?.stop(signal);
  }
}

/** One project, its ledger, and the processes that run it. */
export class Stage {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "troupe-endurance-")));
  readonly dir = join(this.root, "project");
  readonly ledger = new Ledger(join(this.root, "ledger.jsonl"));
  readonly random: Random;
  /** Those that do the work. */
  readonly seats: Seat[] = [];
  /** Those that take commands from outside: the same, or a cluster's client. */
  doors: Seat[] = this.seats;
  /** The servers' addresses, in a cluster. */
  env: Env = {};
  /** The hosts whose running calls another has taken over. */
  readonly deposed = new Set<string>();
  /** Whatever fails the trial besides its audit. */
  readonly faults: string[] = [];
  /** Processes that were working, and ended without being told to. */
  crashes = 0;
  /** How often a process has said that it found a copy damaged. */
  remakes = 0;
  /** How far the trial has come. */
  progress = "starting";
  readonly #cleanUps: Parameters<OnFinished>[0][] = [];
  readonly #living = new Set<Subject>();
  #launches = 0;

  constructor(seed: number) {
    this.random = new Random(seed);
  }

  readonly onFinished: OnFinished = (cleanUp) => void this.#cleanUps.unshift(cleanUp);

  /** Processes that share one folder and its SQLite files. */
  async embed(members: number): Promise<void> {
    await writeProject(this.dir, this.root);
    mkdirSync(this.data(), { mode: 0o700 });
    for (let n = 0; n < members; n++) this.seats.push(this.#seat(this.#member("all")));
  }

  /** Four hosts and a client, on real NATS and PostgreSQL. */
  async cluster(): Promise<void> {
    await writeProject(this.dir, this.root);
    this.env = (await startServers("PostgreSQL", this.onFinished)).env;

    this.seats.push(...SHARES.map((share) => this.#seat([CLI, "host", "--json", ...share])));
    this.doors = [this.#seat(this.#member("client"))];
  }

  /** Counts a trial's rounds off. Several loops may draw on one count. */
  *rounds(count: number, noun: string): Generator<number> {
    for (let round = 1; round <= count; round++) {
      this.progress = `${noun} ${round} of ${count}`;
      yield round;
    }
  }

  data(name = ""): string {
    return join(this.dir, ".troupe", name);
  }

  async fill(): Promise<void> {
    for (const seat of [...this.seats, ...this.doors]) await seat.fill();
  }

  async empty(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    await Promise.all([...this.#living].map((subject) => subject.stop(signal)));
  }

  async close(): Promise<void> {
    await this.empty("SIGKILL");
    for (const cleanUp of this.#cleanUps.splice(0)) await cleanUp();
  }

  /** A kill may cut a line short. */
  #hear(line: string): void {
    if (line.includes('"taking over"') && line.endsWith("}")) this.deposed.add(JSON.parse(line).owner);
    if (line.includes("had been damaged")) this.remakes++;
  }

  #member(role: "all" | "client"): string[] {
    return ["--expose-gc", join(this.root, "member.mjs"), role];
  }

  #seat(args: string[]): Seat {
    return new Seat((env) => {
      const subject = new Subject({
        args,
        dir: this.dir,
        env: { LEDGER: this.ledger.file, TROUPE_LOG: "info", TROUPE_LOG_FORMAT: "json", ...this.env, ...env },
        marks: join(this.root, `marks-${++this.#launches}`),
        output: join(this.root, "output.log"),
        onLine: (line) => this.#hear(line),
      });

      this.#living.add(subject);
      void subject.ended.then(async () => {
        this.#living.delete(subject);
        if ((await subject.ready) && !subject.wasTold) this.crashes++;
      });
      return subject;
    });
  }
}
