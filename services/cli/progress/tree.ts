import { budgetOf, childOf, idOf, parentOf } from "../../../events/address.ts";
import type { Envelope } from "../../../events/envelope.ts";
import { asText } from "../../../events/json.ts";
import { type CallPart, callsOf } from "../../../events/model.ts";
import type { Delta } from "../../models/deltas.ts";
import type { RunEvent } from "../../projections/run-events.ts";
import { changeBy, type Scene } from "./changes.ts";
import type { Node } from "./node.ts";

const MOST_STREAMED = 2000;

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

    const event = envelope as RunEvent;
    const run = this.#nodes.get(stream) ?? this.#create(stream, parentOf(stream), labelOf(stream));

    if (event.type === "workflow.started") {
      for (const { id } of event.data.definition.steps) this.#create(childOf(stream, id), stream, id);
    }
    if (event.type === "agent.replied") this.#calls.set(stream, callsOf(event.data.parts));

    const scene: Scene = { run, at: Date.parse(envelope.at), call: (id, tool) => this.#call(stream, id, tool) };
    return changeBy(event, scene);
  }

  stream({ stream, offset, text }: Delta): void {
    const run = this.#nodes.get(stream);
    if (run?.mark === "running") run.streamed = ((offset === 0 ? "" : run.streamed) + text).slice(-MOST_STREAMED);
  }

  #call(stream: string, id: string, tool: string | undefined): Node {
    const key = childOf(stream, id);
    const known = this.#nodes.get(key);
    if (known) return known;

    if (tool === undefined) return this.#create(key, stream, id);

    const input = this.#calls.get(stream)?.[Number(id.split(".")[1]) - 1]?.input ?? {};
    const subject = input.command ?? input.query ?? input.path ?? Object.values(input)[0] ?? "";
    return this.#create(key, stream, `${tool} ${asText(subject)}`.trim());
  }

  #create(key: string, parentKey: string | undefined, label: string): Node {
    // The items and the later tries of a step stand below it.
    const suffix = /(\[\d+\]|~\w+)$/.exec(key);
    const parent = (suffix && this.#nodes.get(key.slice(0, suffix.index))) || this.#nodes.get(parentKey ?? "");
    const node: Node = { parent, label, mark: "pending", role: "", cause: "", note: "", children: [], streamed: "" };

    parent?.children.push(node);
    this.#nodes.set(key, node);
    this.root ??= node;
    return node;
  }
}

function labelOf(stream: string): string {
  return idOf(stream.slice(stream.lastIndexOf("/") + 1));
}
