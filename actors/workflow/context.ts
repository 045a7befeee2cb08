// What a workflow remembers. The chart is in machine.ts, and how each event changes this is in jobs.ts.
import type { Failure } from "../../events/failure.ts";
import type { Json, JsonObject } from "../../events/json.ts";
import type { Deed, Policy, Trail } from "../../events/run.ts";
import type { Step, WorkflowDefinition } from "../../events/steps.ts";
import type { Call } from "../calls/state.ts";
import type { Child } from "../runs/children.ts";
import { Table } from "../table.ts";
import { type Progress, progressOf } from "./progress.ts";

/** A step, or one item of a step, that has begun and not ended. It holds one of the workflow's places. */
export interface Job {
  attempt: number;
  /** Attempts that met a cooldown do not count. */
  failures: number;
  agent?: string;
  /** The latest failure, and what the failed attempts had done. */
  setback?: { error: Failure; trail?: Trail };
  deeds?: Deed[];
  isDiagnosed?: boolean;
}

/** The items of a `for_each`. */
export interface Fan {
  items: Json[];
  begun: number;
  outputs: Table<Json>;
  failures: number;
}

export interface Workflow {
  definition: WorkflowDefinition;
  /** As it was given, and with its defaults. */
  given: Json;
  input: Json;
  policy: Policy;
  progress: Progress;
  fans: Table<Fan>;
  /** The steps whose items have all ended, and that have yet to be joined. */
  ripe: string[];
  /** By job. Each job has one call, one child or one pause. */
  jobs: Table<Job>;
  calls: Table<Call>;
  children: Table<Child>;
  pauses: Table<{ until: number; attempt: number }>;
  /** The first failure that rules out another try, or else the first of all. */
  failure?: Failure;
  /** By job: what its children did, or the edit to its own call, whose input is rendered only when needed. */
  deeds: Table<Deed[] | { edit?: JsonObject }>;
  diagnoses: number;
  findings: string[];
  messages: string[];
}

export const UNSTARTED: Workflow = {
  definition: { name: "", isPlan: false, concurrency: 0, onFailure: "stop", steps: [], tools: [], agents: [] },
  given: null,
  input: null,
  policy: { allow: [] },
  progress: progressOf([]),
  fans: Table.empty(),
  ripe: [],
  jobs: Table.empty(),
  calls: Table.empty(),
  children: Table.empty(),
  pauses: Table.empty(),
  deeds: Table.empty(),
  diagnoses: 0,
  findings: [],
  messages: [],
};

/** The child that takes over what is left. No step can have this name. */
export const REPLAN = "~replan";

/** A job's key is its step's id, or `ID[N]` for an item. */
export function jobKey(id: string, index: number): string {
  return `${id}[${index}]`;
}

export function locate({ progress }: Workflow, key: string): { step: Step; index?: number } {
  const open = key.endsWith("]") ? key.indexOf("[") : -1;
  const step = progress.steps.get(open < 0 ? key : key.slice(0, open));
  if (!step) throw new Error(`there is no step "${key}"`);

  return open < 0 ? { step } : { step, index: Number(key.slice(open + 1, -1)) };
}
