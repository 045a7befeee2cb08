import type { BudgetEvent } from "../../events/budget.ts";
import { announcement } from "../calls/webhook.ts";
import { type Effects, each } from "../effects.ts";
import type { BudgetState } from "./machine.ts";

export function effects({ context }: BudgetState): Effects<BudgetState, BudgetEvent> {
  const { news } = context;

  return [
    ...(news ? [announcement(`refusal-${news.n}`, news.call, { type: "budget.reached", data: news.shortfall })] : []),
    each("announcements", context.untold, (agent, n) => [
      {
        type: "send",
        key: `refusal-${n}`,
        kind: "agent",
        command: { type: "agent.fund", to: agent, data: {} },
        settle: () => [{ type: "budget.announced", data: { refusal: Number(n) } }],
      },
    ]),
  ];
}
