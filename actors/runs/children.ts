// A run's children: held to their time, passed what the user says, and stopped with their parent.
import { CANCEL } from "../../commands/run.ts";
import type { ChildEvent } from "../../events/child.ts";
import type { Failure } from "../../events/failure.ts";
import { type Each, type Effect, each, type Moment, type SendEffect } from "../effects.ts";
import type { Table } from "../table.ts";
import type { Launch } from "./briefs.ts";
import { type ChildEnding, childEnding } from "./lifecycle.ts";

export const OVERDUE: Failure = { code: "timeout", message: "It did not finish within its timeout." };

export interface Child {
  /** Its name below its parent. */
  key: string;
  kind: string;
  deadline?: number;
  isOverdue?: boolean;
  /** How many of its parent's messages it has. Without this, it takes none. */
  told?: number;
}

export interface Parent<State, Own> {
  children: Table<Child>;
  messages?: readonly string[];
  stop: boolean;
  launchOf(id: string, child: Child): Launch;
  onEnded(id: string, ending: ChildEnding, state: State, moment: Moment): Own[];
}

export function childEffects<State, Own>(parent: Parent<State, Own>): Each<State, Own | ChildEvent> {
  const { children, messages = [], stop } = parent;

  return each(`children ${stop} ${messages.length}`, children, (child: Child, id) => {
    const { key, kind, deadline, isOverdue, told } = child;
    const isStopping = stop || isOverdue;
    const overdue = kind === "agent" ? { type: "agent.expire", data: {} } : CANCEL;

    const effects: Effect<State, Own | ChildEvent>[] = [
      {
        type: "child",
        key,
        kind,
        start: () => parent.launchOf(id, child),
        stop: isStopping ? (isOverdue ? overdue : CANCEL) : undefined,
        settle: (outcome, state, moment) => parent.onEnded(id, judged(childEnding(outcome), child), state, moment),
      },
    ];
    if (isStopping) return effects;

    if (told !== undefined) effects.push(...relay(id, { key, kind, told }, messages));
    if (deadline !== undefined) {
      const settle = (): ChildEvent[] => [{ type: "child.overdue", data: { call: id } }];
      effects.push({ type: "timer", key: `${key}:deadline`, at: deadline, settle });
    }
    return effects;
  });
}

/** Passes on the first message that a child lacks. One at a time keeps them in order. */
export function relay(
  call: string,
  { key, kind, told }: Required<Pick<Child, "key" | "kind" | "told">>,
  messages: readonly string[],
): SendEffect<unknown, Extract<ChildEvent, { type: "child.told" }>>[] {
  return messages.slice(told, told + 1).map((text) => ({
    type: "send",
    key: `${key}:message-${told + 1}`,
    kind,
    command: { type: "run.say", to: `./${key}`, data: { text } },
    settle: ({ status }) => [{ type: "child.told", data: status === "done" ? { call } : { call, isTooLate: true } }],
  }));
}

export function foldChild(children: Table<Child>, { type, data: { call } }: ChildEvent): Table<Child> {
  if (type === "child.overdue") return children.update(call, { isOverdue: true });
  return children.update(call, { told: (children.get(call)?.told ?? 0) + 1 });
}

/** With each deadline put off. */
export function delayedChildren(children: Table<Child>, by: number): Table<Child> {
  return children
    .entries()
    .reduce(
      (table, [id, { deadline }]) => (deadline === undefined ? table : table.update(id, { deadline: deadline + by })),
      children,
    );
}

/** A child that finished just as its time ran out keeps its result. */
function judged(ending: ChildEnding, { isOverdue }: Child): ChildEnding {
  return isOverdue && ending.status === "cancelled" ? { ...ending, status: "failed", error: OVERDUE } : ending;
}
