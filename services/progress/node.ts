import type { Json } from "../../events/json.ts";

export type Mark = "pending" | "running" | "sleeping" | "waiting" | "done" | "failed" | "cancelled" | "skipped";

/** A run, a step or a tool call. */
export interface Node {
  parent: Node | undefined;
  /** Its stream, if it is a run, or else the one that it would have. */
  path: string;
  /** Its name below its run. */
  key: string;
  label: string;
  mark: Mark;
  /** What it is: its agent, tool, workflow or goal. */
  role: string;
  /** Why it stands as it does, and as much of that as is worth showing. */
  cause: string;
  note: string;
  /** What is worth remembering of it, and is shown while there is no note. */
  gist: string;
  children: Node[];
  /** The end of the reply that is being written. */
  streamed: string;
  /** The model that an agent last asked. */
  model?: string;
  /** What a step with `for_each` runs on. */
  items?: Json[];
  isConversation?: boolean;
  /** Milliseconds since 1970. */
  startedAt?: number;
  endedAt?: number;
  /** The number of the last event that concerned it. */
  lastEvent?: number;
}

/** A failure is explained where it happened, and not again by each run above. */
export function set(node: Node, mark: Mark, note = ""): Node {
  const isEcho = mark === "failed" && isExplainedBelow(node, note);
  return Object.assign(node, { mark, cause: note, note: isEcho ? "" : note, streamed: "" });
}

export function begin(node: Node, role: string): Node {
  return set(Object.assign(node, { role: role === node.label ? "" : role }), "running");
}

/** A workflow that stops does not end the steps whose items were still to come. */
export function abandonSteps(run: Node): void {
  for (const step of run.children.filter(({ mark, items }) => items && mark === "running")) {
    const failed = step.children.find(({ mark }) => mark === "failed");
    set(step, failed ? "failed" : "cancelled", failed?.cause);
  }
}

function isExplainedBelow({ children }: Node, note: string): boolean {
  return children.some(
    (child) => child.mark === "failed" && (note.endsWith(child.cause) || isExplainedBelow(child, note)),
  );
}

/** Notes that an event has concerned it. */
export function stamp(node: Node, at: number, n: number): void {
  if (node.mark === "pending") return;

  const isOver = ["done", "failed", "cancelled", "skipped"].includes(node.mark);
  node.startedAt ??= at;
  node.endedAt = isOver ? (node.endedAt ?? at) : undefined;
  node.lastEvent = n;
}
