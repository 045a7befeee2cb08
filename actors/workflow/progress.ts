import type { Json, JsonObject } from "../../events/json.ts";
import type { Step, WorkflowDefinition } from "../../events/steps.ts";
import { dependentsOf } from "../plans/graph.ts";
import { Table } from "../table.ts";

/** How far a graph of steps has come. Each change costs only the steps that it touches. */
export interface Progress {
  steps: ReadonlyMap<string, Step>;
  dependents: ReadonlyMap<string, readonly string[]>;
  /** How many of a step's needs have finished, until all have. */
  met: Table<number>;
  /** Steps in the order that they became ready, keyed by their place. Those before `head` have all begun. */
  queue: Table<string>;
  head: number;
  begun: Table<true>;
  outputs: Table<Json>;
  /** The steps that need one which failed. */
  blocked: Table<true>;
}

export function progressOf(steps: WorkflowDefinition["steps"]): Progress {
  return {
    steps: new Map(steps.map((step) => [step.id, step])),
    dependents: dependentsOf(steps),
    met: Table.empty(),
    queue: steps
      .filter((step) => step.needs.length === 0)
      .reduce((queue, { id }) => enqueue(queue, id), Table.empty<string>()),
    head: 0,
    begun: Table.empty(),
    outputs: Table.empty(),
    blocked: Table.empty(),
  };
}

export function begin(progress: Progress, id: string): Progress {
  const { steps, dependents, met, queue, outputs, blocked } = progress;
  const begun = progress.begun.set(id, true);

  let head = progress.head;
  while (head < queue.size && begun.get(queue.get(String(head)) as string)) head++;
  return { steps, dependents, met, queue, head, begun, outputs, blocked };
}

/** Without an output, the step has failed. Those that need it still take their turn, to be skipped. */
export function finish(progress: Progress, id: string, output: Json | undefined): Progress {
  const { steps, dependents, head, begun, outputs } = progress;
  let { met, queue, blocked } = progress;

  for (const dependent of dependents.get(id) ?? []) {
    const count = (met.get(dependent) ?? 0) + 1;
    const isReady = count === steps.get(dependent)?.needs.length;

    met = met.set(dependent, isReady ? undefined : count);
    if (output === undefined) blocked = blocked.set(dependent, true);
    if (isReady) queue = enqueue(queue, dependent);
  }

  return { steps, dependents, met, queue, head, begun, outputs: outputs.set(id, output), blocked };
}

/** The step that has been ready longest. */
export function nextReady({ steps, queue, head }: Progress): Step | undefined {
  return head < queue.size ? steps.get(queue.get(String(head)) as string) : undefined;
}

/** The outputs of those of the steps that have finished, by id. */
export function outputsOf({ steps, outputs }: Progress, ids: Iterable<string> = steps.keys()): JsonObject {
  return Object.fromEntries(
    [...ids].flatMap((id) => {
      const output = outputs.get(id);
      return output === undefined ? [] : [[id, output]];
    }),
  );
}

function enqueue(queue: Table<string>, id: string): Table<string> {
  return queue.set(String(queue.size), id);
}
