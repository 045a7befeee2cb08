import { expect } from "vitest";
import type { Outcome } from "../simulate.ts";
import { labelOf, UNSAFE_TOOLS } from "../workload.ts";

/** Nothing that was recorded starts again, and every execution has a start in the log that came first. */
export function checkRecordedSteps({ world, commits }: Outcome) {
  const closed = new Set<string>();
  let starts = 0;

  for (const { stream, changes } of commits) {
    for (const [move, key] of changes) {
      expect(closed.has(`${stream} ${key}`), `${stream}: "${move}" of ${key} after it closed`).toBe(false);
      if (move === "close") closed.add(`${stream} ${key}`);
      if (move === "start" && !/^turn-|:(screen|check)$/.test(key)) starts++;
    }
  }

  expect(world.executions.length, "executions against logged starts").toBeLessThanOrEqual(starts);
}

/** An unsafe call runs at most once unless a person asks again, and a call has one key, which is its own. */
export function checkExecutions({ world: { executions, heard } }: Outcome) {
  const requests = new Map(
    heard.flatMap(({ type, stream, data }) =>
      type === "outcome.unknown" ? [[stream + data.request, labelOf(stream, data.input)]] : [],
    ),
  );
  const retried = heard.flatMap(({ type, stream, data }) =>
    type === "outcome.resolved" && data.as === "retry" ? requests.get(stream + data.request) : [],
  );

  for (const { tool, label, key } of executions) {
    const same = executions.filter((other) => other.label === label);
    expect(
      executions.filter((other) => other.key === key),
      `the key of "${label}"`,
    ).toEqual(same);

    const allowed = 1 + retried.filter((other) => other === label).length;
    if (UNSAFE_TOOLS.includes(tool)) expect(same.length, `executions of "${label}"`).toBeLessThanOrEqual(allowed);
  }
}

/** No tool here fails for good, so nobody may be told that one did, unless a person said so or cancelled it. */
export function checkResults({ world: { executions, heard, cancelled } }: Outcome) {
  for (const { type, data, correlationId } of heard) {
    if (type === "agent.tool.failed" || type === "workflow.step.failed") {
      if (!cancelled.has(correlationId)) {
        expect(data.error.message).toMatch(/A person confirmed|The run stopped/);
      }
    }

    const isResult = /^(agent\.tool|workflow\.step)\.completed$/.test(type);
    if (isResult && typeof data.output === "string" && data.output !== "Served.") {
      expect(
        executions.map(({ label }) => label),
        "a result without its execution",
      ).toContain(data.output);
    }
  }

  const approved = heard.filter(({ type }) => type === "approval.granted");
  const refunded = new Set(executions.flatMap(({ tool, label }) => (tool === "refund" ? label : [])));
  expect(refunded.size, "refunds against approvals").toBeLessThanOrEqual(approved.length);
}
