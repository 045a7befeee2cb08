// Most events leave the chart where it is, and change only the context. That needs little of XState's algorithm.
import type { AnyActorScope, AnyMachineSnapshot, AnyStateNode, EventObject, MachineContext } from "xstate";

type Assigner = (args: object) => MachineContext;

/** By the states that are active, which a snapshot shares with those that `stayed` makes of it, and then by event. */
const known = new WeakMap<AnyStateNode[], Map<string, Assigner | undefined>>();

/** What XState's own transition gives, if the event has one plain `assign` to do and no more. */
export function stayed(
  state: AnyMachineSnapshot,
  event: EventObject,
  { self, system }: AnyActorScope,
): AnyMachineSnapshot | undefined {
  const assigner = assignerFor(state, event.type);
  if (!assigner) return undefined;

  const { context } = state;
  const next = Object.assign({}, state);

  next.context = Object.assign({}, context, assigner({ context, event, self, system, spawn: refuseSpawn }));
  return next;
}

export function refuseSpawn(): never {
  throw new Error("the machine spawns an actor. List a child effect instead");
}

function assignerFor({ _nodes: active }: AnyMachineSnapshot, type: string): Assigner | undefined {
  const assigners = known.get(active) ?? new Map();
  if (assigners.size === 0) known.set(active, assigners);
  if (!assigners.has(type)) assigners.set(type, findAssigner(active, type));
  return assigners.get(type);
}

/** It leaves to XState whatever has a guard, a target, a wildcard in its way, parallel regions or an `always`. */
function findAssigner(active: AnyStateNode[], type: string): Assigner | undefined {
  if (active.some((node) => node.type === "parallel" || node.always?.length)) return undefined;

  for (let node = active.find(({ type }) => type === "atomic"); node; node = node.parent) {
    const [transition] = node.transitions.get(type) ?? [];

    if (transition) {
      const [action, another] = transition.actions;
      const assigner = action && !another && Reflect.get(Object(action), "assignment");
      return !transition.guard && !transition.target && typeof assigner === "function" ? assigner : undefined;
    }
    if ([...node.transitions.keys()].some((name) => name.endsWith("*"))) return undefined;
  }
}
