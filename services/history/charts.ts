// A statechart as something to draw.
import type { AnyStateMachine, AnyStateNode } from "xstate";
import { z } from "zod";

export const Chart = z.object({
  states: z.array(
    z.object({
      id: z.string().describe("Its path, with dots."),
      isInitial: z.boolean(),
      isFinal: z.boolean(),
      fromAnywhere: z.array(z.string()).describe("The events that lead to it from any state."),
    }),
  ),
  transitions: z.array(
    z.object({ from: z.string(), to: z.string(), events: z.array(z.string()).describe("Empty if it needs none.") }),
  ),
});
export type Chart = z.infer<typeof Chart>;

export function chartOf({ root }: AnyStateMachine): Chart {
  const nodes = nodesBelow(root);
  const everywhere = movesFrom(root);

  const states = nodes.map((node) => ({
    id: idOf(node),
    isInitial: node.parent?.initial.target.includes(node) ?? false,
    isFinal: node.type === "final",
    fromAnywhere: everywhere.get(idOf(node)) ?? [],
  }));

  const transitions = nodes.flatMap((node) =>
    [...movesFrom(node)].map(([to, events]) => ({ from: idOf(node), to, events })),
  );
  return { states, transitions: transitions.filter(({ from, to }) => from !== to) };
}

function nodesBelow({ states }: AnyStateNode): AnyStateNode[] {
  return Object.values<AnyStateNode>(states).flatMap((node) => [node, ...nodesBelow(node)]);
}

/** The events that lead to each target. XState's own graph leaves out `always`. */
function movesFrom(node: AnyStateNode): Map<string, string[]> {
  const moves = new Map<string, string[]>();
  const entry = node.parent && node.type === "compound" ? [{ target: node.initial.target, eventType: "" }] : [];

  for (const { target = [], eventType } of [
    ...[...node.transitions.values()].flat(),
    ...(node.always ?? []),
    ...entry,
  ]) {
    for (const to of target.map(idOf))
      moves.set(to, [...new Set([...(moves.get(to) ?? []), eventType])].filter(Boolean));
  }
  return moves;
}

function idOf({ path }: AnyStateNode): string {
  return path.join(".");
}
