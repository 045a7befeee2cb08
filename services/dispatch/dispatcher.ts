import { Command } from "../../commands/command.ts";
import type { CommandLetter, Letter, Receipt } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { answerCommands, cancelCommands } from "../../commands/run.ts";
import { suggest } from "../../commands/suggestion.ts";
import { parsed } from "../../commands/validation.ts";
import { actorStream, escapeName, rootOf } from "../../events/address.ts";
import { messageOf } from "../../events/failure.ts";
import { isObject } from "../../events/json.ts";
import { RUN_KINDS } from "../../events/run.ts";
import type { Bus } from "../../infra/bus/port.ts";
import type { Log } from "../../infra/log/port.ts";
import type { Decoder } from "../kernel/codec.ts";
import { COMMANDS, lettersTo } from "../kernel/host.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { Project } from "../project/project.ts";
import type { Runs } from "../runs/runs.ts";
import { START_TYPES, type Start, type Starts } from "./starts.ts";

const MOST_CHARACTERS = 16 * 1024 * 1024;
const RUN_TYPES = Object.keys({ ...cancelCommands, ...answerCommands });
/** Only Troupe's own actors send commands to these. */
const INNER_KINDS = [...RUN_KINDS, "provider"];

interface Parts {
  project: Project;
  starts: Starts;
  kernel: Kernel;
  runs: Runs;
  bus: Bus;
  log: Log;
  decoder: Decoder;
}

type Sent = CommandLetter["command"] & { to: string };

/** The door that every public command comes in by. It finds the actor that a command is for. */
export class Dispatcher {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  serve(): void {
    const { bus, project } = this.#parts;

    bus.serve<{ command: Command; from: string }>(COMMANDS, ({ command, from }) =>
      this.#dispatch(command, from),
    );
    for (const { kind } of project.actors.all)
      bus.serve<Letter>(lettersTo(kind), (letter) => this.#receive(letter));
  }

  async #dispatch(given: Command, from: string): Promise<Receipt> {
    const command = parsed(Command, asJson(given), "command");
    const { kernel, runs } = this.#parts;

    if (RUN_TYPES.includes(command.type)) {
      const letter = await this.#toRun(command);
      const receipt = await kernel.receive({ ...letter, from });
      await runs.driveIfAbandoned(rootOf(letter.stream));
      return receipt;
    }

    const letter = START_TYPES.includes(command.type)
      ? await this.#toNewRun(command)
      : this.#toActor(command);
    kernel.drive(letter.stream);
    return kernel.receive({ ...letter, from });
  }

  /** A user's actor starts a child run in the public shape, so its definitions are added here too. */
  async #receive(letter: Letter): Promise<Receipt> {
    if (letter.type !== "command") return this.#parts.kernel.receive(letter);

    const { type, data } = letter.command;
    const isPublic = START_TYPES.includes(type) && !(isObject(data) && "definition" in data);
    const command = isPublic ? await this.#completed(letter.command, letter.stream) : letter.command;
    return this.#parts.kernel.receive({ ...letter, command: { type, id: command.id, data: command.data } });
  }

  async #toNewRun({ to, ...given }: Sent): Promise<CommandLetter> {
    const stream = escapeName(to);
    const { subject, ...command } = await this.#completed(given, stream);

    return { type: "command", stream, kind: kindOf(command.type), command, origin: { subject } };
  }

  async #completed(
    { type, id, data }: CommandLetter["command"],
    stream: string,
  ): Promise<CommandLetter["command"] & Pick<Start, "subject">> {
    const { asked, policy, subject, definition } = this.#parts.starts.read(type, data);

    const kept = await definition().catch(async (error: unknown) => {
      // A run that exists needs nothing from today's project to be attached to.
      const [first] = await this.#parts.log.read(stream, 0);
      const recorded =
        first?.kind === kindOf(type) && (await this.#parts.decoder.read(first)).events[0]?.data.definition;
      if (!recorded) throw error;
      return recorded;
    });

    return { type, id, data: { ...asked, definition: kept, policy }, subject };
  }

  /** An answer goes to whichever run in the tree made the request. */
  async #toRun({ to, type, id, data }: Sent): Promise<CommandLetter> {
    const { runs } = this.#parts;
    const run = await runs.find(to);
    if (type === "run.cancel")
      return { type: "command", stream: run.id, kind: run.kind, command: { type, id, data } };

    const answer = parsed(answerCommands[type as keyof typeof answerCommands], data, type);
    const { request, run: asker } = await runs.request(
      run.id,
      answer.request,
      type === "run.resolve" ? "unknown" : "approval",
    );
    const { kind } = await runs.find(asker === run.id ? to : asker);

    return { type: "command", stream: asker, kind, command: { type, id, data: { ...answer, request } } };
  }

  #toActor({ to, ...command }: Sent): CommandLetter {
    const open = this.#parts.project.actors.all.filter(({ kind }) => !INNER_KINDS.includes(kind));
    const actor = open.find(({ commands }) => Object.hasOwn(commands, command.type));

    if (!actor) {
      const known = [...START_TYPES, ...RUN_TYPES, ...open.flatMap(({ commands }) => Object.keys(commands))];
      throw new Problem("invalid", `Unknown command "${command.type}".${suggest(command.type, known)}`);
    }
    return { type: "command", stream: actorStream(actor.kind, to), kind: actor.kind, command };
  }
}

function kindOf(type: string): string {
  return type.split(".")[0] ?? type;
}

/** A command from this process must mean what it would mean if it came over a wire. */
function asJson(command: unknown): unknown {
  let text: string;
  try {
    text = JSON.stringify(command ?? null);
  } catch (error) {
    throw new Problem("invalid", `The command is not JSON: ${messageOf(error).split("\n")[0]}.`);
  }

  if (text.length > MOST_CHARACTERS)
    throw new Problem("invalid", "The command is larger than the limit of 16 MiB.");
  return JSON.parse(text);
}
