export type Mark = "pending" | "running" | "sleeping" | "waiting" | "done" | "failed" | "cancelled" | "skipped";

/** A run, a step or a tool call. */
export interface Node {
  parent: Node | undefined;
  label: string;
  mark: Mark;
  /** What it is: its agent, tool, workflow or goal. */
  role: string;
  /** Why it stands as it does, and as much of that as is worth showing. */
  cause: string;
  note: string;
  children: Node[];
  /** The end of the reply that is being written. */
  streamed: string;
}

/** A failure is explained where it happened, and not again by each run above. */
export function set(node: Node, mark: Mark, note = ""): Node {
  const isEcho =
    mark === "failed" && node.children.some((child) => child.mark === "failed" && note.endsWith(child.cause));
  return Object.assign(node, { mark, cause: note, note: isEcho ? "" : note, streamed: "" });
}

export function begin(node: Node, role: string): Node {
  return set(Object.assign(node, { role }), "running");
}
