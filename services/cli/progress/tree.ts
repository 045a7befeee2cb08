import { budgetOf, childOf, idOf, parentOf } from "../../../events/address.ts";
import { formatDuration } from "../../../events/duration.ts";
import type { Envelope } from "../../../events/envelope.ts";
import { asText, isObject, type Json } from "../../../events/json.ts";
import { type CallPart, callsOf } from "../../../events/model.ts";
import { Verdict } from "../../../events/plan.ts";
import type { Delta } from "../../models/deltas.ts";
import type { RunEvent } from "../../projections/run-events.ts";
import { costText, localTime } from "../terminal/summary.ts";

const MOST_STREAMED = 2000;

export type Mark = "pending" | "running" | "sleeping" | "waiting" | "done" | "failed" | "cancelled";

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

/** A run as a person watches it, folded from its events. */
export class Tree {
  root: Node | undefined;
  readonly #nodes = new Map<string, Node>();
  /** The calls in each agent's latest reply. */
  readonly #calls = new Map<string, CallPart[]>();

  /** Returns the node that changed, if the change is worth a line of its own. */
  add(envelope: Envelope): Node | undefined {
    const { stream } = envelope;
    if (stream === budgetOf(stream)) return undefined;

    const { type, data } = envelope as RunEvent;
    const run = this.#nodes.get(stream) ?? this.#create(stream, parentOf(stream), labelOf(stream));

    switch (type) {
      case "workflow.started":
        for (const { id } of data.definition.steps) this.#create(childOf(stream, id), stream, id);
        return begin(run, data.definition.isPlan ? "" : data.workflow);
      case "agent.started":
        return begin(run, run.label.startsWith(data.agent) ? "" : data.agent);
      case "orchestrator.started":
        return begin(run, data.goal);
      case "debate.started":
        return set(run, "running");

      case "agent.replied":
        this.#calls.set(stream, callsOf(data.parts));
        run.streamed = "";
        return undefined;
      case "agent.model.failed":
        run.streamed = "";
        run.cause = data.window === undefined ? data.error.message : "";
        return undefined;
      case "agent.retry.scheduled": {
        const time = formatDuration(data.until - Date.parse(envelope.at));
        const when = data.isCooldown
          ? `sleeps until ${localTime(new Date(data.until).toISOString()).slice(11)} (${time})`
          : `tries again in ${time}`;
        return set(run, "sleeping", `${when}: ${data.error.message}`);
      }
      case "agent.retry.started":
        return set(
          run,
          "running",
          `trying ${data.model}${run.mark === "running" && run.cause ? ` after ${run.cause}` : ""}`,
        );
      case "agent.compaction.started":
        return set(run, "running", "making room in its window");
      case "agent.compacted":
        return void set(run, "running");
      case "agent.budget.reached":
        return set(run, "waiting", `reached the cap of ${costText(data.cap)}`);
      case "agent.funded":
        return set(run, "running");

      case "agent.tool.requested":
        return set(this.#call(stream, data.call, data.tool), "running");
      case "agent.tool.completed":
        return set(this.#call(stream, data.call, data.tool), "done");
      case "agent.tool.failed":
        return set(this.#call(stream, data.call, data.tool), "failed", data.error.message);

      // An agent step is a run of its own, and speaks for itself.
      case "workflow.step.started":
        return data.tool === undefined ? undefined : begin(this.#call(stream, data.step), data.tool);
      case "workflow.step.completed":
      case "workflow.step.failed": {
        const step = this.#call(stream, data.step);
        if (!["pending", "running", "waiting"].includes(step.mark)) return undefined;
        return "error" in data ? set(step, "failed", data.error.message) : set(step, "done");
      }

      case "approval.requested":
        return set(this.#call(stream, data.call), "waiting", "needs approval");
      case "outcome.unknown":
        return set(this.#call(stream, data.call), "waiting", "outcome unknown");
      case "approval.granted":
        return set(this.#call(stream, data.call), "running", "approved");
      case "outcome.resolved":
        return set(this.#call(stream, data.call), "running", `resolved: ${data.as}`);

      case "agent.completed":
        return set(run, "done", gistOf(data.output));
      case "debate.completed":
        return set(run, "done", data.output.reason);
      case "workflow.completed":
      case "orchestrator.completed":
        return set(run, "done");

      case "actor.quarantined":
        return set(run, "failed", `quarantined: ${data.reason}`);
      case "actor.resumed":
        return set(run, "running");
      default:
        if (/^\w+\.cancelled$/.test(type)) return set(run, "cancelled");
        return /^\w+\.(failed|rejected)$/.test(type) && "error" in data
          ? set(run, "failed", data.error.message)
          : undefined;
    }
  }

  stream({ stream, offset, text }: Delta): void {
    const run = this.#nodes.get(stream);
    if (run?.mark === "running") run.streamed = ((offset === 0 ? "" : run.streamed) + text).slice(-MOST_STREAMED);
  }

  #call(stream: string, id: string, tool = id): Node {
    const key = childOf(stream, id);
    const known = this.#nodes.get(key);
    if (known) return known;

    const input = this.#calls.get(stream)?.[Number(id.split(".")[1]) - 1]?.input ?? {};
    const subject = input.command ?? input.query ?? input.path ?? Object.values(input)[0] ?? "";
    return this.#create(key, stream, `${tool} ${asText(subject)}`.trim());
  }

  #create(key: string, parentKey: string | undefined, label: string): Node {
    const parent = this.#nodes.get(parentKey ?? "");
    const node: Node = { parent, label, mark: "pending", role: "", cause: "", note: "", children: [], streamed: "" };

    parent?.children.push(node);
    this.#nodes.set(key, node);
    this.root ??= node;
    return node;
  }
}

/** A failure is explained where it happened, and not again by each run above. */
function set(node: Node, mark: Mark, note = ""): Node {
  const isEcho =
    mark === "failed" && node.children.some((child) => child.mark === "failed" && note.endsWith(child.cause));
  return Object.assign(node, { mark, cause: note, note: isEcho ? "" : note, streamed: "" });
}

function begin(node: Node, role: string): Node {
  return set(Object.assign(node, { role }), "running");
}

function labelOf(stream: string): string {
  return idOf(stream.slice(stream.lastIndexOf("/") + 1));
}

/** What a plan or a verdict comes to. */
function gistOf(output: Json): string | undefined {
  const { data: verdict } = Verdict.safeParse(output);
  if (verdict) return `${verdict.approve ? "yes" : `no, ${verdict.severity} severity`}: ${verdict.reason}`;
  return isObject(output) && typeof output.summary === "string" ? output.summary : undefined;
}
