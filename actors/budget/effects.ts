import type { BudgetEvent } from "../../events/budget.ts";
import { type Effects, each } from "../effects.ts";
import type { BudgetState } from "./machine.ts";

export function effects({ context }: BudgetState): Effects<BudgetState, BudgetEvent> {
  return [
    each("announcements", context.untold, (agent, call) => [
      {
        type: "send",
        key: call,
        kind: "agent",
        command: { type: "agent.fund", to: agent, data: {} },
        settle: () => [{ type: "budget.announced", data: { call } }],
      },
    ]),
  ];
}
