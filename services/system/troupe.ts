import type { Command } from "../../commands/command.ts";
import type { Receipt, Release } from "../../commands/letter.ts";
import { isProblem, Problem } from "../../commands/problem.ts";
import type { SendOptions } from "../../commands/reply.ts";
import { type StartOptions, startOf } from "../../commands/start.ts";
import type { CommandOf, CommandType, DataOf } from "../../commands/typed.ts";
import { actorStream, escapeName, rootOf } from "../../events/address.ts";
import type { Envelope } from "../../events/envelope.ts";
import type { Json } from "../../events/json.ts";
import { RUN_KINDS } from "../../events/run.ts";
import type { RunQuery, SqlRows, Stats, StatsQuery } from "../analytics/analytics.ts";
import { commitHere, needsHost } from "../cluster/route.ts";
import type { ForgetOptions, Forgettable, Forgotten } from "../erasure/erasure.ts";
import { typeableId } from "../kernel/codec.ts";
import { replay } from "../kernel/replay.ts";
import type { BaseSummary } from "../knowledge/bases.ts";
import { KnowledgeBase } from "../knowledge/handle.ts";
import { MemoryHandle, type MemoryOwner } from "../memory/handle.ts";
import type { Workflow } from "../project/builder/flow.ts";
import type { Lines, ReplayVerdict } from "../regression/histories.ts";
import type { Recording } from "../regression/recording.ts";
import type { EventOptions } from "../runs/follower.ts";
import { streamNamed } from "../runs/names.ts";
import { Run } from "../runs/run.ts";
import type { RunSummary } from "../runs/summary.ts";
import { catalogueOf, type ToolCatalogue } from "../toolsets/catalogue.ts";
import { listingOn } from "../toolsets/listing.ts";
import type { InnerOptions, TroupeOptions } from "./base.ts";
import { closeServices, createServices, type Services } from "./services.ts";

/** The input may be left out only if the workflow needs none of it. */
export type WorkflowStart<Input> = { workflow: Workflow<Input> } & (Record<never, never> extends Input
  ? { input?: NoInfer<Input> }
  : { input: NoInfer<Input> }) &
  RunOptions;

/** `agent` names one of the project's, to work in place of the Coder. */
export type ConversationOptions = DataOf<"conversation.start"> & Pick<StartOptions, "id">;

/** What the start of a run of any kind may set. */
export type RunOptions = Omit<ConversationOptions, "message" | "agent">;

type RefusalListener = (command: Command, error: unknown) => void;

export function createTroupe(options: TroupeOptions = {}): Promise<Troupe> {
  return openTroupe(options);
}

/** @internal */
export async function openTroupe(options: InnerOptions): Promise<Troupe> {
  return new Troupe(await createServices(options), options.sender ?? "library");
}

/** The runs and actors of one folder or cluster. Any number of these, in any number of processes, may share it. */
export class Troupe {
  readonly #services: Services;
  readonly #sender: string;
  /** By addressee: all that has been told to it, and is not yet committed or queued. */
  readonly #told = new Map<string, Promise<unknown>>();
  readonly #refusalListeners = new Set<RefusalListener>();
  #closed: Promise<void> | undefined;

  /** @internal */
  constructor(services: Services, sender: string) {
    this.#services = services;
    this.#sender = sender;
  }

  /** One line for each plugin, agent or workflow that could not be loaded. */
  get warnings(): readonly string[] {
    return this.#services.project.warnings;
  }

  /** @internal Whether it is joined to hosts by a bus. */
  get isInCluster(): boolean {
    return this.#services.cluster !== undefined;
  }

  /** One line for each server that it is waiting for just now. */
  get outages(): string[] {
    const { cluster, patience } = this.#services;
    return [cluster?.outage, patience.outage].flatMap((problem) => problem?.message ?? []);
  }

  /** Resolves once the start is on disk. */
  start(options: StartOptions, sending?: SendOptions): Promise<Run>;
  start<Input>(options: WorkflowStart<Input>, sending?: SendOptions): Promise<Run>;
  async start(options: StartOptions | WorkflowStart<unknown>, sending?: SendOptions): Promise<Run> {
    const { id = this.#newRunId(), ...data } = this.#byName(options);

    const { stream } = await this.send({ ...startOf(data), to: id } as Command, sending);
    return this.#run(stream, true);
  }

  /** Starts a conversation. Its `result` comes at each pause, with the reply as the `question` that it is waiting on. */
  startFlow(options: string | ConversationOptions, sending?: SendOptions): Promise<Run> {
    return this.start(typeof options === "string" ? { message: options } : options, sending);
  }

  /** Gives a conversation the user's next message, from any process and at any time. */
  async resumeFlow(id: string, message: string): Promise<Run> {
    await (await this.find(id)).say(message);
    return this.resume(id);
  }

  /** A handle on a run that exists. Reading through it starts no work. */
  async find(id: string): Promise<Run> {
    return this.#run((await this.#services.runs.find(id)).id, false);
  }

  /** Takes up a run that no live process is driving. One that was quarantined is tried on today's code. */
  async resume(id: string): Promise<Run> {
    const { runs } = this.#services;
    const { id: stream } = await runs.find(id);

    if (await runs.isQuarantined(stream)) await this.release(id);
    await runs.driveIfAbandoned(stream);
    return this.#run(stream, true);
  }

  /** Ends the quarantines of a run, or of any other actor as `KIND:ID`. */
  release(id: string, how: Release = "retry"): Promise<Receipt> {
    return this.send({ type: "run.release", to: id, data: { how } });
  }

  /** The runs that were started from outside, newest first. */
  runs(query: RunQuery = {}): Promise<RunSummary[]> {
    return this.#services.runs.list(query);
  }

  /** Cost, failure rate and latency, by agent, model or tool. */
  stats(query: StatsQuery = {}): Promise<Stats[]> {
    return this.#services.analytics.stats(query);
  }

  /** One query over the views. It can change nothing. */
  sql(text: string, values: unknown[] = []): Promise<SqlRows> {
    return this.#services.analytics.sql(text, values);
  }

  /** Erases a run with its children and forks, or every run of a subject. It cannot be undone. */
  forget(target: Forgettable, options: ForgetOptions = {}): Promise<Forgotten> {
    return this.#services.erasure.forget(target, options);
  }

  /** All that is on record of a run, or of any other actor as `KIND:ID`, to step through, check or export. */
  async recording(id: string): Promise<Recording> {
    const { histories } = this.#services;
    return histories.recording(await streamNamed(id, this.#services));
  }

  /** Reads the lines of an export, without adding the run to the log. `name` is for errors. */
  readRecording(lines: Lines, name = "the export"): Promise<Recording> {
    return this.#services.histories.read(lines, name);
  }

  /** Adds a recorded run to the log. If it is unfinished, it is held until it is resumed. */
  async import(recording: Recording, { id = recording.id }: { id?: string } = {}): Promise<Run> {
    return this.#run(await this.#services.histories.import(recording, id), false);
  }

  /** Checks a run, or any other actor as `KIND:ID`, against today's code and definitions. */
  async checkReplay(id: string): Promise<ReplayVerdict> {
    const { histories } = this.#services;
    return histories.verdictOn(rootOf(await streamNamed(id, this.#services)));
  }

  /** Checks every run and every actor of the project's own against today's code and definitions, oldest first. */
  checkReplays(): AsyncIterable<ReplayVerdict> {
    return this.#services.histories.checkAll();
  }

  /** Each tool with its origin. It asks the service of every toolset. */
  tools(): Promise<ToolCatalogue> {
    return catalogueOf(this.#services.project, listingOn(this.#services.bus));
  }

  /** Reads the folder's definitions again. If any is newly broken, it rejects and keeps those that it had. */
  reload(): Promise<void> {
    return this.#services.reloader.reload();
  }

  /** A handle on a knowledge base, which its first `add` makes. */
  knowledge(name: string): KnowledgeBase {
    return new KnowledgeBase(name, { ...this.#services, send: (command, options) => this.send(command, options) });
  }

  knowledgeBases(): Promise<BaseSummary[]> {
    return this.#services.bases.list();
  }

  /** A handle on what is remembered for a subject, or by an agent. */
  memory(owner: MemoryOwner = {}): MemoryHandle {
    return new MemoryHandle(owner, this.#services);
  }

  /** Every event in the log, in order. It goes on waiting for more, unless `until` is "now". */
  events(options: EventOptions = {}): AsyncIterable<Envelope> {
    return this.#services.follower.events({ stream: undefined, drives: () => false }, options);
  }

  /** Request and reply: resolves with a receipt once the command is on disk, or rejects with a `Problem`. */
  send<Type extends CommandType | (string & {})>(command: CommandOf<Type>, options?: SendOptions): Promise<Receipt>;
  async send(command: Command, options?: SendOptions): Promise<Receipt> {
    const { courier } = this.#services;

    if (courier && needsHost(command)) return courier.send(command, this.#sender, options);
    return commitHere(command, this.#sender, this.#services);
  }

  /** Fire and forget. `close` waits until it is committed or queued, and a refusal goes to `onRefused`. */
  tell<Type extends CommandType | (string & {})>(command: CommandOf<Type>): void;
  tell(command: Command): void {
    const to = command?.to;
    const earlier = this.#told.get(to);

    // In one process they keep their order anyway, and share a commit.
    const sent = this.isInCluster && earlier ? earlier.then(() => this.#post(command)) : this.#post(command);
    const told: Promise<unknown> = Promise.all([earlier, sent]).then(
      () => this.#told.get(to) === told && this.#told.delete(to),
    );
    this.#told.set(to, told);
  }

  /** Hears the refusals of what this process told. Returns a function that stops the listening. */
  onRefused(listener: RefusalListener): () => void {
    this.#refusalListeners.add(listener);
    return () => void this.#refusalListeners.delete(listener);
  }

  /** An actor's statechart and context, folded from its history. Undefined if it has none. */
  async state<Context = unknown>(kind: string, id: string): Promise<{ value: Json; context: Context } | undefined> {
    const image = await replay(this.#services, RUN_KINDS.includes(kind) ? escapeName(id) : actorStream(kind, id));
    if (image?.actor.kind !== kind) return undefined;
    if (image.defect) throw new Problem("refused", `The state of "${id}" cannot be read: ${image.defect}.`);

    return { value: image.state.value, context: image.state.context };
  }

  /** Makes a view again from the log, or all of them, while runs go on. No model is called. */
  rebuild(view?: string): Promise<void> {
    return this.#services.analytics.rebuild(view);
  }

  /** Lets unsafe calls finish and records them. Whatever else was going on can be resumed. */
  close(): Promise<void> {
    this.#closed ??= Promise.allSettled(this.#told.values()).then(() => closeServices(this.#services));
    return this.#closed;
  }

  /** @internal Whether this process is making a call or a delivery for an actor just now. */
  get hasWorkInFlight(): boolean {
    return this.#services.kernel.load.effects > 0;
  }

  /** A command names its workflow. In a cluster, it is the hosts that must have the definition. */
  #byName(options: StartOptions | WorkflowStart<unknown>): StartOptions {
    if (!("workflow" in options) || typeof options.workflow !== "object") return options as StartOptions;

    const name = options.workflow?.name;
    if (this.isInCluster || this.#services.project.workflows.has(name)) return { ...options, workflow: name };

    const remedy = "Pass it to createTroupe in `plugins`, or export it from a file in plugins/.";
    throw new Problem("invalid", `The workflow "${name}" is not one of this troupe's. ${remedy}`);
  }

  #post(command: Command): Promise<unknown> {
    return new Promise((resolve) => {
      const refuse = (error: unknown): void => {
        const isLeftQueued = this.isInCluster && isProblem(error, "closed");
        if (!isLeftQueued) for (const listener of this.#refusalListeners) listener(command, error);
      };
      this.send(command, { onQueued: resolve })
        .catch(refuse)
        .finally(() => resolve(undefined));
    });
  }

  #run(stream: string, drives: boolean): Run {
    const { runs, follower, bus } = this.#services;
    return new Run(stream, { runs, follower, bus, send: (command) => this.send(command) }, drives);
  }

  #newRunId(): string {
    return typeableId(this.#services.newId(), 10);
  }
}
