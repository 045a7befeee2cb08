import { budgetOf, childOf, parentOf } from "../../events/address.ts";
import type { Envelope } from "../../events/envelope.ts";
import { type CallPart, callsOf } from "../../events/model.ts";
import type { BareRunEvent } from "../../events/run-event.ts";
import type { Delta } from "../models/deltas.ts";
import { changeBy } from "./changes.ts";
import { callLabel, delegateLabel, itemLabel, runLabel, sequelLabel } from "./labels.ts";
import { type Node, stamp } from "./node.ts";
import type { Scene } from "./scene.ts";

const MOST_STREAMED = 2000;

/** A run as a person watches it, folded from its events. */
export class Tree {
  root: Node | undefined;
  readonly #nodes = new Map<string, Node>();
  /** The calls in each agent's latest reply. */
  readonly #calls = new Map<string, CallPart[]>();
  #count = 0;

  find(path: string): Node | undefined {
    return this.#nodes.get(path);
  }

  /** Returns the node that changed, if the change is worth a line of its own. */
  add(envelope: Envelope): Node | undefined {
    const { stream } = envelope;
    this.#count++;
    if (stream === budgetOf(stream)) return undefined;

    const event = envelope as BareRunEvent;
    const run = this.#nodes.get(stream) ?? this.#createRun(stream);
    this.#foresee(stream, event);

    const touched = [run];
    const touch = (node: Node): Node => touched[touched.push(node) - 1] as Node;

    const scene: Scene = {
      run,
      isCopy: envelope.isCopy === true,
      at: Date.parse(envelope.at),
      call: (id, tool) => touch(this.#call(stream, id, tool)),
      add: (id, label) => touch(this.#create(childOf(stream, id), run, label)),
    };
    const changed = changeBy(event, scene);

    for (const node of changed ? [...touched, changed] : touched) stamp(node, scene.at, this.#count);
    return changed;
  }

  stream({ stream, offset, text }: Delta): void {
    const run = this.#nodes.get(stream);
    if (run?.mark === "running") run.streamed = ((offset === 0 ? "" : run.streamed) + text).slice(-MOST_STREAMED);
  }

  /** Some events name what is to come better than its own events will. */
  #foresee(stream: string, { type, data }: BareRunEvent): void {
    const add = (id: string, label: string): Node => this.#create(childOf(stream, id), this.#nodes.get(stream), label);

    switch (type) {
      case "workflow.started":
        for (const { id } of data.definition.steps) add(id, id);
        break;
      case "undo.started":
        for (const [index, { tool, input }] of data.doings.entries()) add(String(index + 1), callLabel(tool, input));
        break;
      case "agent.replied":
        this.#calls.set(stream, callsOf(data.parts));
        break;
      case "agent.delegated":
        add(`${data.agent}-${data.call}`, delegateLabel(data.agent, this.#inputOf(stream, data.call)));
    }
  }

  #inputOf(stream: string, call: string): CallPart["input"] | undefined {
    return this.#calls.get(stream)?.[Number(call.split(".")[1]) - 1]?.input;
  }

  #call(stream: string, id: string, tool: string | undefined): Node {
    const path = childOf(stream, id);
    const known = this.#nodes.get(path);
    if (known) return known;

    const [, name = "", index] = /^(.*)\[(\d+)\]$/.exec(id) ?? [];
    const step = index && this.#nodes.get(childOf(stream, name));
    if (step) return this.#create(path, step, itemLabel(id, step.items?.[Number(index)]));

    const label = tool === undefined ? id : callLabel(tool, this.#inputOf(stream, id));
    return this.#create(path, this.#nodes.get(stream), label);
  }

  /** The later tries of a step, and its diagnosis, stand below it. */
  #createRun(stream: string): Node {
    const parent = this.#nodes.get(parentOf(stream) ?? "");
    const [, earlier = "", suffix] = /^(.*)~(\w+)$/.exec(stream) ?? [];
    const first = !parent?.isConversation && this.#nodes.get(earlier);

    if (first && suffix) return this.#create(stream, first, sequelLabel(suffix));
    return this.#create(stream, parent, runLabel(stream));
  }

  #create(path: string, parent: Node | undefined, label: string): Node {
    const blank = { role: "", cause: "", note: "", gist: "", streamed: "" };
    const node: Node = { ...blank, parent, path, key: runLabel(path), label, mark: "pending", children: [] };

    parent?.children.push(node);
    this.#nodes.set(path, node);
    this.root ??= node;
    return node;
  }
}
