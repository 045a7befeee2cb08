// What an agent remembers. The chart is in machine.ts, and how each event changes this is in memory/.
import type { Installation } from "../../commands/generator.ts";
import type { agentEvents } from "../../events/agent.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import type { Failure } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";
import type { CallPart, Reply, ToolResult } from "../../events/model.ts";
import type { Deed, Policy, Trail } from "../../events/run.ts";
import type { EventOf } from "../../events/schemas.ts";
import type { Call } from "../calls/state.ts";
import type { Child } from "../runs/children.ts";
import { Table } from "../table.ts";
import type { Transcript } from "./transcript.ts";

export interface Delegate extends Child {
  /** Its limits are cut down to what its parent had left. */
  definition: AgentDefinition;
  /** Why a diagnosis has taken its work over. */
  trouble?: { error: Failure; trail?: Trail };
}

/** How far `until` has come. */
export interface Loop {
  /** The round that the next answer ends. */
  round: number;
  /** The answer that is being checked. */
  answer: Json;
  /** What the latest rounds ended by saying. */
  notes: string[];
  /** At the last check, the shell could not run the command. */
  wasNotFound?: boolean;
  /** What it was given up for. Without this, for a cancel. */
  error?: Failure;
}

/** The states in which it has one call of its own in flight. */
export type Busy = "thinking" | "compacting" | "preparing" | "checking";

/** A model that has failed. Without `until`, it is not asked again in this turn. */
export interface Setback {
  error: Failure;
  until?: number;
  /** How often, in this turn. */
  count: number;
}

export interface AgentContext {
  definition: AgentDefinition;
  policy: Policy;
  path: string;
  stays?: boolean;
  task?: string;
  /** What the user has said since the task: all that the model has been given, and what waits for its next turn. */
  heard: readonly string[];
  inbox: readonly string[];
  transcript: Transcript;
  /** They stand for the messages that have been dropped from it. */
  notes?: string;
  turn: number;
  /** The limit on turns counts from the user's latest message. */
  turnsBefore: number;
  /** The turn has begun, and has no reply yet. */
  isTurnOpen: boolean;
  replies: number;
  /** Read and written, in all. */
  tokens: number;
  /** What the model that last replied counted, unless the conversation has been rewritten since. */
  counted?: { model: string; input: number; output: number };
  /** This turn's reply, the calls that it asks for by id, those that are open, and the results of the rest. */
  reply?: Reply;
  requested: ReadonlyMap<string, CallPart>;
  calls: Table<Call>;
  delegates: Table<Delegate>;
  results: Table<ToolResult>;
  /** What each of its calls has changed, by id. Those of a sub-agent that failed are not repeated unasked. */
  deeds: Table<Deed[]>;
  unfinishedDeeds: Deed[];
  /** The last no that it was given since the user spoke. */
  refusal?: Failure;
  /** The Tool Generator's plugins, once it has any. */
  installed?: Installation[];
  /** How often each sub-agent has failed in a row, and how many diagnoses there have been. */
  failures: Readonly<Record<string, number>>;
  diagnoses: number;
  /** Hashes of the calls and results of its latest turns, and how many turns in a row were among them. */
  recent: readonly number[];
  repeats: number;
  isWarned: boolean;
  loop?: Loop;
  hasRecalled?: boolean;
  /** The answer that is being stored. */
  answer?: Json;
  /** The model that is being asked, or last was, and how many more calls there have been since the turn began. */
  model: string;
  tries: number;
  retryAt: number;
  /** How many messages the notes that are being written will replace. */
  drops: number;
  /** By model. */
  setbacks: Readonly<Record<string, Setback>>;
  windows: Readonly<Record<string, number>>;
  /** The models that have been seen to drop some of their input. */
  truncating: readonly string[];
  /** Its next reply may not be rationed. */
  insists: boolean;
  /** Its cap has been changed since it last asked for a reply. */
  isFunded: boolean;
  /** How many replies in a row had to be sent back. */
  corrections: number;
  /** The time limit counts from `startedAt`, less what it has `waited` for people. */
  startedAt: number;
  waited: number;
  waiting: { requests: number; since: number };
  /** When it reached a cap. */
  pausedAt?: number;
  /** What a cancel cut short, until that has gone. */
  interrupted?: Busy;
  isOverdue?: boolean;
}

export type On<Type> = { context: AgentContext; event: Extract<EventOf<typeof agentEvents>, { type: Type }> };
export type Update = Partial<AgentContext>;

export const UNSTARTED: AgentContext = {
  definition: { name: "", instructions: "", models: [], tools: [], limits: { turns: 0 } },
  policy: { allow: [] },
  path: "",
  heard: [],
  inbox: [],
  transcript: undefined,
  turn: 0,
  turnsBefore: 0,
  isTurnOpen: false,
  replies: 0,
  tokens: 0,
  requested: new Map(),
  calls: Table.empty(),
  results: Table.empty(),
  delegates: Table.empty(),
  deeds: Table.empty(),
  unfinishedDeeds: [],
  failures: {},
  diagnoses: 0,
  recent: [],
  repeats: 0,
  isWarned: false,
  model: "",
  tries: 0,
  retryAt: 0,
  drops: 0,
  setbacks: {},
  windows: {},
  truncating: [],
  insists: false,
  isFunded: false,
  corrections: 0,
  startedAt: 0,
  waited: 0,
  waiting: { requests: 0, since: 0 },
};
