import type { Command } from "../../commands/command.ts";
import type { CommandLetter, Letter, Receipt } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { isForAnyRun, isStart, kindOf } from "../../commands/public.ts";
import { answerCommands, CANCEL, fundCommands } from "../../commands/run.ts";
import { parsed } from "../../commands/validation.ts";
import { actorStream, budgetOf, escapeName, idOf, pathOf, rootOf } from "../../events/address.ts";
import type { Bus } from "../../infra/bus/port.ts";
import type { Log } from "../../infra/log/port.ts";
import type { Decoder, Scrub } from "../kernel/codec.ts";
import { COMMANDS, lettersTo } from "../kernel/host.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { Project } from "../project/project.ts";
import { runEventsOf } from "../projections/run-events.ts";
import { unpricedIn } from "../projections/warnings.ts";
import type { Requests } from "../runs/requests.ts";
import type { Runs } from "../runs/runs.ts";
import { readCommand, type Sent, unknownCommand, usersActors } from "./catalogue.ts";
import type { Starts } from "./starts.ts";

interface Parts {
  project: Project;
  starts: Starts;
  kernel: Kernel;
  runs: Runs;
  requests: Requests;
  scrub: Scrub;
  bus: Bus;
  log: Log;
  decoder: Decoder;
}

/** The door that every public command comes in by. It finds the actor that a command is for. */
export class Dispatcher {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** It can commit a command for any kind, but takes letters only for those that this process hosts. */
  serve(kinds: ReadonlySet<string>): void {
    const { bus } = this.#parts;

    bus.serve<{ command: Command; from: string }>(COMMANDS, ({ command, from }) => this.#dispatch(command, from));
    for (const kind of kinds) bus.serve<Letter>(lettersTo(kind), (letter) => this.#receive(letter));
  }

  async #dispatch(given: Command, from: string): Promise<Receipt> {
    const { kernel, runs, log, scrub } = this.#parts;
    const sent = readCommand(given, scrub);
    const letter: CommandLetter = { ...(await this.#route(sent)), from };
    const root = rootOf(letter.stream);

    // A new actor's first commit can start its calls. One that exists is not woken by a command that it refuses.
    if (kernel.drives(root) || (await log.read(root, 0)).length === 0) {
      kernel.drive(root);
      return kernel.receive(letter);
    }

    const receipt = await kernel.receive(letter);
    if (isForAnyRun(sent.type)) await runs.driveIfAbandoned(root);
    else runs.drive(root);
    return receipt;
  }

  #route(sent: Sent): CommandLetter | Promise<CommandLetter> {
    if (isForAnyRun(sent.type)) return this.#toRun(sent);
    if (!isStart(sent.type)) return this.#toActor(sent);

    const { to, ...command } = sent;
    return this.#launch({ type: "command", stream: escapeName(to), kind: kindOf(sent.type), command });
  }

  /** A user's actor starts a child run with the public command too. */
  async #receive(letter: Letter): Promise<Receipt> {
    const starts = letter.type === "command" && isStart(letter.command.type);
    return this.#parts.kernel.receive(starts ? await this.#launch(letter) : letter);
  }

  /** A `start` names what to run. The `launch` that it becomes holds the definitions themselves. */
  async #launch(letter: CommandLetter): Promise<CommandLetter> {
    const { starts, log, decoder } = this.#parts;
    const { type, id, data } = letter.command;
    const {
      asked,
      policy,
      subject = letter.origin?.subject,
      definition,
    } = starts.read(type, data, pathOf(letter.stream));

    const kept = await definition().catch(async (error: unknown) => {
      // A run that exists needs nothing from today's project to be attached to.
      const [first] = await log.read(letter.stream, 0);
      const recorded = first?.kind === letter.kind && (await decoder.read(first)).events[0]?.data.definition;
      if (!recorded) throw error;
      return recorded;
    });

    const command = { type: `${kindOf(type)}.launch`, id, data: { ...asked, definition: kept, policy } };
    return { ...letter, command, origin: { ...letter.origin, subject } };
  }

  /** An answer goes to whichever run in the tree made the request. */
  async #toRun({ to, type, id, data }: Sent): Promise<CommandLetter> {
    const { runs, requests } = this.#parts;
    const run = await runs.find(to);
    if (type === CANCEL.type) return { type: "command", stream: run.id, kind: run.kind, command: { type, id, data } };

    if (type === "run.fund") return this.#toBudget(run.id, id, parsed(fundCommands[type], data, type).maxCost);

    const answer = parsed(answerCommands[type as keyof typeof answerCommands], data, type);
    const kind = type === "run.resolve" ? "unknown" : "approval";
    const { request, run: stream } = await requests.addressed(run.id, { kind, request: answer.request, commandId: id });
    const asker = await runs.find(idOf(stream));

    return { type: "command", stream, kind: asker.kind, command: { type, id, data: { ...answer, request } } };
  }

  /** As at the start, a cap that is chosen must hold. But a run that has reached one must be able to go on. */
  async #toBudget(stream: string, id: string | undefined, cap: number): Promise<CommandLetter> {
    const { runs, log, decoder } = this.#parts;
    const [first] = await log.read(stream, 0);
    const [unknown] = first ? runEventsOf(await decoder.read(first)).flatMap(unpricedIn) : [];

    if (unknown && !(await runs.summary(stream)).waiting.some(({ kind }) => kind === "budget")) {
      throw new Problem(
        "refused",
        `The price of ${unknown} was unknown when this run began, so a cost cap cannot hold.`,
      );
    }

    const command = { type: "budget.change", id, data: { account: pathOf(stream), cap } };
    return { type: "command", stream: budgetOf(stream), kind: "budget", command };
  }

  #toActor({ to, ...command }: Sent): CommandLetter {
    const { project } = this.#parts;
    const actor = usersActors(project).find(({ commands }) => Object.hasOwn(commands, command.type));
    if (!actor) throw unknownCommand(command.type, project);

    return { type: "command", stream: actorStream(actor.kind, to), kind: actor.kind, command };
  }
}
