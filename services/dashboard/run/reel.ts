import { budgetOf, idOf, parentOf } from "../../../events/address.ts";
import type { Failure } from "../../../events/failure.ts";
import type { BareRunEvent } from "../../../events/run-event.ts";
import type { Delta, Envelope } from "../../client/index.ts";
import type { Mark, Node } from "../../progress/node.ts";
import { Tree } from "../../progress/tree.ts";

/** An event with its number, as `troupe events` prints it. */
export type Numbered<Event = BareRunEvent> = Omit<Envelope, "type" | "data"> & Event & { n: number };
export type EventOf<Type extends BareRunEvent["type"]> = Numbered<Extract<BareRunEvent, { type: Type }>>;

export interface Draft {
  text: string;
  thinking: string;
}

/** Something that happened to a step, a call or a run, as it stood then. */
export interface Line {
  n: number;
  at: string;
  node: Node;
  mark: Mark;
  note: string;
}

/** All that has been heard of one run's tree. It only grows, and each event costs the same however many came before. */
export class Reel {
  readonly events: Numbered[] = [];
  /** The numbers of the events that are worth stopping at, which a budget's are not. */
  readonly stops: number[] = [];
  readonly tree = new Tree();
  readonly lines: Line[] = [];
  readonly failures: (Numbered & { failure: Failure })[] = [];
  /** The reply that each agent is writing. */
  readonly drafts = new Map<string, Draft>();
  readonly #byStream = new Map<string, Numbered[]>();
  readonly #byType = new Map<string, Numbered[]>();
  /** Whether the history has been read, and what comes now is news. */
  isCaughtUp = false;

  /** The run that this one is a part of. */
  get parent(): string | undefined {
    const stream = parentOf(this.events[0]?.stream ?? "");
    return stream && idOf(stream);
  }

  of(stream: string): readonly Numbered[] {
    return this.#byStream.get(stream) ?? [];
  }

  all<Type extends BareRunEvent["type"]>(type: Type): readonly EventOf<Type>[] {
    return (this.#byType.get(type) ?? []) as EventOf<Type>[];
  }

  add(envelope: Envelope): void {
    const event = Object.assign(envelope, { n: this.events.length + 1 }) as Numbered;
    const { n, at, stream, type, data } = event;

    this.events.push(event);
    if (stream !== budgetOf(stream)) this.stops.push(n);
    file(event, stream, this.#byStream);
    file(event, type, this.#byType);

    const node = this.tree.add(envelope);
    if (node) this.lines.push({ n, at, node, mark: node.mark, note: node.note || node.role });

    const failure = "error" in data ? data.error : undefined;
    if (failure && stream !== budgetOf(stream)) this.failures.push({ ...event, failure });

    if (/^agent\.(replied|compacted|model\.failed|call\.stopped|completed|failed|cancelled)$/.test(type))
      this.drafts.delete(stream);
  }

  write({ stream, type, offset, text }: Delta): void {
    const draft = this.drafts.get(stream) ?? { text: "", thinking: "" };
    this.drafts.set(stream, { ...draft, [type]: draft[type].slice(0, offset) + text });
  }
}

/** A stream's name below its root. */
export function placeOf(stream: string): string {
  return stream.split("/").slice(1).join(" › ").replace(":budget", "budget");
}

function file(event: Numbered, key: string, index: Map<string, Numbered[]>): void {
  if (!index.get(key)?.push(event)) index.set(key, [event]);
}
