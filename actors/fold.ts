import {
  type AnyActorScope,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  type AnyStateNode,
  createActor,
  type EventObject,
  initialTransition,
} from "xstate";
import { refuseSpawn, stayed } from "./staying.ts";

/** A machine used as a pure function from a history to a state. */
export interface Fold {
  initial: AnyMachineSnapshot;
  next(state: AnyMachineSnapshot, event: EventObject): AnyMachineSnapshot;
}

export function foldOf(machine: AnyStateMachine): Fold {
  const [initial] = initialTransition(machine);
  if (initial.status === "error") throw initial.error;

  // XState's own `transition` builds a throwaway actor on every call; one inert scope does for all of them.
  const self = createActor(machine);
  const ignore = (): void => {};
  const scope: AnyActorScope = {
    self,
    system: self.system,
    id: "",
    sessionId: "",
    logger: ignore,
    defer: ignore,
    emit: ignore,
    stopChild: ignore,
    actionExecutor: ignore,
  };

  return {
    initial: childless(initial),
    next(state, event) {
      if (state.status !== "active") throw new Error(`"${event.type}" came after the machine had finished`);
      return stayed(state, event, scope) ?? childless(machine.transition(state, event, scope));
    },
  };
}

function childless(state: AnyMachineSnapshot): AnyMachineSnapshot {
  for (const _ in state.children) refuseSpawn();
  return state;
}

/** The first thing in a machine that a replay would repeat or lose, and what to use in its place. */
export function impurityOf(node: AnyStateNode): string | undefined {
  if (node.invoke.length > 0) return `state "${node.key}" uses invoke. List a call or child effect instead.`;
  if (node.after.length > 0) return `state "${node.key}" uses after. List a timer effect instead.`;

  const transitions = [...[...node.transitions.values()].flat(), ...(node.always ?? [])];
  const actions = [...node.entry, ...node.exit, ...transitions.flatMap((transition) => transition.actions)];
  if (!actions.every((action) => isAssign(action, node.machine))) {
    return `state "${node.key}" has an action other than assign. List a call, send or child effect instead.`;
  }

  return Object.values(node.states).map(impurityOf).find(Boolean);
}

function isAssign(action: AnyStateNode["entry"][number], machine: AnyStateMachine): boolean {
  const resolved: unknown =
    typeof action === "function"
      ? action
      : machine.implementations.actions[typeof action === "string" ? action : action.type];

  return typeof resolved === "function" && "type" in resolved && resolved.type === "xstate.assign";
}
