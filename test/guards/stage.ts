// Bare kernels on one real log, for rules that matter only in an order of events that a test must arrange.
import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import type { Actor } from "../../actors/define.ts";
import type { Call, Letter, Outcome } from "../../commands/letter.ts";
import { localBus } from "../../infra/bus/local.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Log } from "../../infra/log/port.ts";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import type { Liveness } from "../../infra/presence/port.ts";
import { Decoder } from "../../services/kernel/codec.ts";
import { lettersTo } from "../../services/kernel/host.ts";
import { Kernel } from "../../services/kernel/kernel.ts";
import type { Wake } from "../../services/kernel/sweep.ts";
import { settle, VirtualClock } from "../support/virtual-clock.ts";
import { desk, type Job, WORK } from "./desk.ts";

export const STREAM = "desk:d";
export const SECRET = "sk-planted";
export const DONE: Outcome = { status: "done", value: null };

const ignore = () => {};

/** It ends only when the test ends it. */
interface Attempt {
  host: string;
  call: Call;
  signal: AbortSignal;
  end(outcome: Outcome): void;
  /** No answer comes. */
  lose(error: Error): void;
}

interface Options {
  actor?: Actor;
  capacity?: number;
  /** A change to what the wake index says. */
  index?(wake: Wake): Wake;
}

export function stage() {
  const clock = new VirtualClock();
  const shared = openSqliteLog(":memory:");
  const attempts: Attempt[] = [];
  /** By host. Any other is alive. */
  const liveness: Record<string, Liveness> = {};
  onTestFinished(() => shared.close());

  async function wakes(time: number) {
    const latest = new Map((await shared.readAll("")).map((commit) => [commit.stream, commit]));
    return [...latest.values()].filter(({ wake = Number.POSITIVE_INFINITY }) => wake <= time);
  }

  /** It hears no notices, so it knows only what it reads. Once it is stopped, it sweeps no more. */
  function join(host: string, { actor = desk, capacity = 10, index = (wake) => wake }: Options = {}) {
    let isStopped = false;
    const bus = localBus();
    const own: Clock = { now: () => clock.now(), after: (time, task) => clock.after(time, () => isStopped || task()) };
    const log: Log = {
      id: shared.id,
      append: (...given) => shared.append(...given),
      erase: (...given) => shared.erase(...given),
      read: (...given) => shared.read(...given),
      readAll: (...given) => shared.readAll(...given),
      head: () => shared.head(),
      blob: (...given) => shared.blob(...given),
      watch: () => ignore,
      close: async () => {},
    };

    const kernel = new Kernel({
      actors: new Map([[actor.kind, actor]]),
      kinds: new Set([actor.kind]),
      decoder: new Decoder(log, () => actor.events),
      presence: { host, announce: ignore, close: ignore, check: (other) => liveness[other] ?? "alive" },
      wakeIndex: {
        dueBy: async (time) =>
          (await wakes(time)).map(({ stream, kind, version, owner, needs = [] }) =>
            index({ stream, kind, version, owner, needs }),
          ),
      },
      logger: { debug: ignore, info: ignore, warn: ignore, error: ignore },
      drives: "all",
      clock: own,
      scrub: (text) => text.replaceAll(SECRET, "[hidden]"),
      newId: randomUUID,
      onTrouble: ignore,
      observe: ignore,
      log,
      bus,
      capacity,
    });

    bus.serve<Letter>(lettersTo(actor.kind), (letter) => kernel.receive(letter));
    const stopServing = bus.serve<Call>(
      WORK,
      (call, signal) => new Promise((end, lose) => attempts.push({ host, call, signal, end, lose })),
    );

    const send = (type: string, data: object = {}, { id, stream = STREAM }: { id?: string; stream?: string } = {}) =>
      kernel.receive({ type: "command", kind: actor.kind, stream, command: { type, id, data } });

    return {
      kernel,
      log,
      bus,
      send,
      stopServing,
      want: (job: Job, stream?: string) => send("desk.want", { key: "job", job }, { stream }).then(() => settle()),

      stop(seenAs: Liveness) {
        isStopped = true;
        liveness[host] = seenAs;
      },
    };
  }

  const commits = (stream = STREAM) => shared.read(stream, 0);

  return {
    clock,
    attempts,
    liveness,
    join,
    commits,
    moves: async (stream?: string) => (await commits(stream)).flatMap(({ changes }) => changes.map(([move]) => move)),
    types: async (stream?: string) => (await commits(stream)).flatMap(({ events }) => events.map(({ type }) => type)),

    /** How each job has settled, in order. */
    async outcomes(stream?: string) {
      const events = (await commits(stream)).flatMap((commit) => commit.events);
      return events.flatMap(({ type, data }) => (type === "desk.settled" ? (data.code ?? data.status) : []));
    },
  };
}
