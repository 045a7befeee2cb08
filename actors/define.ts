import type { AnyMachineSnapshot, AnyStateMachine, SnapshotFrom } from "xstate";
import type { z } from "zod";
import { Problem } from "../commands/problem.ts";
import type { BareEvent } from "../events/envelope.ts";
import type { Json } from "../events/json.ts";
import type { Schemas, Typed } from "../events/schemas.ts";
import type { Effects, Moment } from "./effects.ts";
import { type Fold, foldOf, impurityOf } from "./fold.ts";

export interface Refusal {
  refused: string;
}

export function refuse(reason: string): Refusal {
  return { refused: reason };
}

/** The pure functions that, with its machine, make an actor. */
export interface Behaviour<State, Command, Event> {
  decide(state: State, command: Command, moment: Moment): Event[] | Refusal;
  /** What the sender is told in its receipt, from the state once the command is on disk. */
  answer?(state: State, command: Command, moment: Moment): Json | undefined;
  /** What follows from a state by itself. It is asked after every decision, until it gives nothing. */
  proceed?(state: State, moment: Moment): Event[];
  /** Whether the log may keep, for replays to check, parts of its commands and results that no event holds. */
  keepsInputs?: boolean;
  /** The work that is wanted now. */
  effects?(state: State): Effects<State, Event>;
}

type CommandSchemas = Record<string, z.ZodType>;

interface Shape<Events, Commands, Machine> {
  kind: string;
  events: Events;
  commands: Commands;
  machine: Machine;
}

/** An actor as the kernel runs it, with its own types forgotten. */
export interface Actor
  extends Shape<Schemas, CommandSchemas, AnyStateMachine>,
    Behaviour<AnyMachineSnapshot, { type: string; data: unknown }, BareEvent> {
  readonly defines: "actor";
  /** @internal */
  readonly fold: Fold;
}

const KIND = /^[a-z][a-z0-9_-]{0,63}$/;
const TYPE = /^[\w-]+(\.[\w-]+)+$/;

/** Two calls, because TypeScript must settle the events' names before it reads the functions that give them. */
export function defineActor<Events extends Schemas, Commands extends CommandSchemas, Machine extends AnyStateMachine>(
  shape: Shape<Events, Commands, Machine>,
): { with(behaviour: Behaviour<SnapshotFrom<Machine>, Typed<Commands>, Typed<Events>>): Actor } {
  const flaw = flawOf(shape);
  if (flaw) throw new Problem("invalid", `actor "${shape.kind}": ${flaw}`);

  const fold = foldOf(shape.machine);
  return { with: (behaviour) => ({ ...shape, ...behaviour, fold, defines: "actor" }) as Actor };
}

function flawOf({
  kind,
  events,
  commands,
  machine,
}: Shape<Schemas, CommandSchemas, AnyStateMachine>): string | undefined {
  if (!KIND.test(kind)) return "a kind is a word of lower-case letters, digits, - and _.";

  const event = Object.keys(events).find((type) => !TYPE.test(type) || type.startsWith("actor."));
  if (event) return `event "${event}" needs a name such as "${kind}.started".`;

  const isRouted = (type: string): boolean => type.startsWith(`${kind}.`) || type.startsWith("run.");
  const command = Object.keys(commands).find((type) => !TYPE.test(type) || !isRouted(type));
  if (command) return `command "${command}" needs a name such as "${kind}.start".`;

  return impurityOf(machine.root);
}
