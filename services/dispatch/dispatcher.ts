import type { Command, Sent } from "../../commands/command.ts";
import { SEARCH, Search } from "../../commands/knowledge.ts";
import type { CommandLetter, Letter, Receipt } from "../../commands/letter.ts";
import { isForAnyRun, isForBase, isStart, kindOf } from "../../commands/public.ts";
import { releaseCommands } from "../../commands/run.ts";
import { parsed } from "../../commands/validation.ts";
import { actorStream, escapeName, pathOf, rootOf } from "../../events/address.ts";
import type { Json } from "../../events/json.ts";
import type { Bus, Stop } from "../../infra/bus/port.ts";
import type { Guard } from "../breakers/guard.ts";
import { COMMANDS, lettersTo } from "../kernel/host.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { Scrub } from "../kernel/plain.ts";
import { baseStream } from "../knowledge/bases.ts";
import { baseLetter, type IntakeParts } from "../knowledge/intake.ts";
import type { Answer } from "../knowledge/searcher.ts";
import { streamNamed } from "../runs/names.ts";
import { releaseAll } from "../runs/quarantines.ts";
import { askKnowledge } from "../search/asking.ts";
import { recastLetter } from "./casting.ts";
import { readCommand, unknownCommand, usersActors } from "./catalogue.ts";
import type { Starts } from "./starts.ts";
import { type SteeringParts, steer } from "./steering.ts";

interface Parts extends SteeringParts, IntakeParts {
  starts: Starts;
  kernel: Kernel;
  guard: Guard;
  scrub: Scrub;
  bus: Bus;
  fork(original: string, sent: Sent, from: string): Promise<Receipt>;
}

/** The door that every public command comes in by. It finds the actor that a command is for. */
export class Dispatcher {
  readonly #parts: Parts;
  readonly #served = new Map<string, Stop>();

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.bus.serve<{ command: Command; from: string }>(COMMANDS, ({ command, from }) => this.#dispatch(command, from));
  }

  /** It can commit a command for any kind, but takes letters only for those that this process hosts. */
  serve(kinds: ReadonlySet<string>): void {
    const { bus } = this.#parts;

    for (const [kind, stop] of this.#served) if (!kinds.has(kind) && this.#served.delete(kind)) stop();

    for (const kind of kinds) {
      if (!this.#served.has(kind))
        this.#served.set(
          kind,
          bus.serve<Letter>(lettersTo(kind), (letter) => this.#receive(letter)),
        );
    }
  }

  async #dispatch(given: Command, from: string): Promise<Receipt> {
    const { kernel, runs, log, scrub } = this.#parts;
    const sent = readCommand(given, scrub);
    if (sent.type === "knowledge.search") return this.#search(sent);
    if (sent.type === "run.fork") return this.#fork(sent, from);
    if (sent.type === "run.release") return this.#release(sent, from);

    const letter: CommandLetter = { ...(await this.#route(sent, from)), from };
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

  #route(sent: Sent, from: string): CommandLetter | Promise<CommandLetter> {
    if (isForAnyRun(sent.type)) return steer(sent, from, this.#parts);
    if (isForBase(sent.type)) return baseLetter(sent, this.#parts);
    if (!isStart(sent.type)) return this.#toActor(sent);

    const { to, ...command } = sent;
    return this.#launch({ type: "command", stream: escapeName(to), kind: kindOf(sent.type), command });
  }

  /** A user's actor starts a child run with the public command too. */
  async #receive(letter: Letter): Promise<Receipt> {
    const starts = letter.type === "command" && isStart(letter.command.type);
    const { kernel, guard } = this.#parts;
    return kernel.receive(await guard.inspect(starts ? await this.#launch(letter) : recastLetter(letter)));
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

  async #fork(sent: Sent, from: string): Promise<Receipt> {
    const { runs, fork } = this.#parts;
    const receipt = await fork((await runs.find(sent.to)).id, sent, from);

    await runs.driveIfAbandoned(receipt.stream);
    return receipt;
  }

  async #release({ type, to, id, data }: Sent, from: string): Promise<Receipt> {
    const { how } = parsed(releaseCommands["run.release"], data, type);
    return { ...(await releaseAll(await streamNamed(to, this.#parts), how, from, this.#parts)), id };
  }

  /** It changes nothing, so its receipt is only for the answer. */
  async #search({ type, to, id, data }: Sent): Promise<Receipt> {
    const { bus, log } = this.#parts;
    const asked = { base: to.normalize(), search: parsed(Search, data, type) };
    const { results } = await askKnowledge<Answer>(bus, SEARCH, asked);

    return {
      id,
      stream: baseStream(asked.base),
      version: 0,
      position: await log.head(),
      answer: results as unknown as Json,
    };
  }

  #toActor({ to, ...command }: Sent): CommandLetter {
    const { project } = this.#parts;
    const actor = usersActors(project).find(({ commands }) => Object.hasOwn(commands, command.type));
    if (!actor) throw unknownCommand(command.type, project);

    return { type: "command", stream: actorStream(actor.kind, to), kind: actor.kind, command };
  }
}
