import type { Command } from "../../commands/command.ts";
import type { Receipt } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { actorStream, escapeName } from "../../events/address.ts";
import type { Envelope } from "../../events/envelope.ts";
import type { Json } from "../../events/json.ts";
import { RUN_KINDS } from "../../events/run.ts";
import { digest } from "../kernel/codec.ts";
import { COMMANDS } from "../kernel/host.ts";
import { replay } from "../kernel/replay.ts";
import type { EventOptions } from "../runs/follower.ts";
import { Run } from "../runs/run.ts";
import type { RunSummary } from "../runs/summary.ts";
import { closeServices, createServices, type InnerOptions, type Services, type TroupeOptions } from "./services.ts";

export type StartOptions = (
  | { goal: string; debate?: "auto" | "always" }
  | { agent: string; task: string }
  | { workflow: string; input?: unknown }
) & {
  /** Starting an id that exists attaches to that run, and is refused if the input differs. */
  id?: string;
  /** `PROVIDER/MODEL`, in place of the settings' and the agents' own. */
  model?: string | string[];
  /** Shell commands that need no approval, besides those in the settings. */
  allow?: string[];
  /** Whose data the run holds. */
  subject?: string;
};

type RefusalListener = (command: Command, error: unknown) => void;

const REFUSED = "refused";

export function createTroupe(options: TroupeOptions = {}): Promise<Troupe> {
  return openTroupe(options);
}

export async function openTroupe(options: InnerOptions): Promise<Troupe> {
  return new Troupe(await createServices(options), options.sender ?? "library");
}

/** One folder's runs and actors. Any number of these, in any number of processes, may share the folder. */
export class Troupe {
  readonly #services: Services;
  readonly #sender: string;
  readonly #told = new Set<Promise<unknown>>();
  #closed: Promise<void> | undefined;

  constructor(services: Services, sender: string) {
    this.#services = services;
    this.#sender = sender;
  }

  /** One line for each plugin, agent or workflow that could not be loaded. */
  get warnings(): readonly string[] {
    return this.#services.project.warnings;
  }

  /** Resolves once the start is on disk. */
  async start(options: StartOptions): Promise<Run> {
    const { id = this.#newRunId(), ...data } = options;
    const kind = ("workflow" in data && "workflow") || ("agent" in data && "agent") || "orchestrator";

    const { stream } = await this.send({ type: `${kind}.start`, to: id, data });
    return this.#run(stream, true);
  }

  /** A handle on a run that exists. Reading through it starts no work. */
  async find(id: string): Promise<Run> {
    return this.#run((await this.#services.runs.find(id)).id, false);
  }

  /** Takes up a run that no live process is driving. One that was quarantined is tried on today's code. */
  async resume(id: string): Promise<Run> {
    const { runs } = this.#services;
    const { id: stream } = await runs.find(id);

    await runs.liftQuarantines(stream);
    await runs.driveIfAbandoned(stream);
    return this.#run(stream, true);
  }

  /** The runs that were started from outside, newest first. */
  runs({ limit }: { limit?: number } = {}): Promise<RunSummary[]> {
    return this.#services.runs.list(limit);
  }

  /** Every event in the log, in order. It goes on waiting for more, unless `until` is "now". */
  events(options: EventOptions = {}): AsyncIterable<Envelope> {
    return this.#services.follower.events({ stream: undefined, drives: () => false }, options);
  }

  /** Request and reply: resolves with a receipt once the command is on disk, or rejects with a `Problem`. */
  send(command: Command): Promise<Receipt> {
    return this.#services.bus.request(COMMANDS, { command, from: this.#sender });
  }

  /** Fire and forget. `close` waits for it, and a refusal goes to `onRefused`. */
  tell(command: Command): void {
    const sent = this.send(command)
      .catch((error) => this.#services.bus.publish(REFUSED, { command, error }))
      .finally(() => this.#told.delete(sent));
    this.#told.add(sent);
  }

  /** Returns a function that stops the listening. */
  onRefused(listener: RefusalListener): () => void {
    const { bus } = this.#services;
    return bus.subscribe<{ command: Command; error: unknown }>(REFUSED, ({ command, error }) =>
      listener(command, error),
    );
  }

  /** An actor's statechart and context, folded from its history. Undefined if it has none. */
  async state<Context = unknown>(kind: string, id: string): Promise<{ value: Json; context: Context } | undefined> {
    const image = await replay(this.#services, RUN_KINDS.includes(kind) ? escapeName(id) : actorStream(kind, id));
    if (image?.actor.kind !== kind) return undefined;
    if (image.defect) throw new Problem("refused", `The state of "${id}" cannot be read: ${image.defect}.`);

    return { value: image.state.value, context: image.state.context };
  }

  /** Throws the views away, and makes them again from the log. */
  rebuild(): Promise<void> {
    return this.#services.projector.rebuild();
  }

  /** Lets unsafe calls finish and records them. Whatever else was going on can be resumed. */
  close(): Promise<void> {
    this.#closed ??= Promise.allSettled(this.#told).then(() => closeServices(this.#services));
    return this.#closed;
  }

  #run(stream: string, drives: boolean): Run {
    return new Run(stream, { ...this.#services, send: (command) => this.send(command) }, drives);
  }

  /** Letters and digits alone, so that it can be typed, and never looks like a flag. */
  #newRunId(): string {
    return digest(this.#services.newId(), 43)
      .toLowerCase()
      .replace(/[^a-z0-9]/g, "")
      .slice(0, 10);
  }
}
