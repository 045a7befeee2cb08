import assert from "node:assert/strict";
import { rootOf } from "../../../events/address.ts";
import { excuseFor, startsIn } from "../attempts.ts";
import type { Journal } from "../journal.ts";
import { SERVED } from "../model.ts";
import { labelOf, UNSAFE_TOOLS } from "../tools.ts";
import type { World } from "../world.ts";

/** What a tool may be said to have failed of. Never of its host's death, unless ten died. */
const TRUE_FAILURES =
  /A person confirmed|The run stopped|simulated: (turned down|not yet)|did not finish|timing out|died 10 times/;

/** Nothing that was recorded starts again. */
export function checkRecordedSteps({ journal }: World) {
  const closed = new Set<string>();

  for (const { stream, changes } of journal.commits) {
    for (const [move, key] of changes) {
      assert(!closed.has(`${stream} ${key}`), `${stream}: "${move}" of ${key} after it closed`);
      if (move === "close") closed.add(`${stream} ${key}`);
    }
  }
}

/** A call runs after its start is in the log, under its own key. An unsafe one runs again only if a person asks. */
export async function checkExecutions({ journal, executions }: World) {
  const starts = await startsIn(journal.commits);

  for (const { tool, label, key, start, after } of executions) {
    const [startedAt, head = ""] = [starts.get(start), journal.commits[after - 1]?.position];
    assert(startedAt && startedAt <= head, `"${label}" ran before its start was in the log`);

    const same = executions.filter((other) => other.label === label);
    const withKey = executions.filter((other) => other.key === key);
    assert.deepEqual(withKey, same, `the key of "${label}"`);

    if (same.length === 1 || !UNSAFE_TOOLS.includes(tool)) continue;
    assert(excuseFor(same, starts, retriesOf(label, journal)), `"${label}" ran ${same.length} times`);
  }
}

function retriesOf(label: string, journal: Journal) {
  const requests = journal
    .events<{ request: string; input: { label: string } }>("outcome.unknown")
    .flatMap(({ stream, data }) => (labelOf(stream, data.input) === label ? stream + data.request : []));

  return journal
    .events("outcome.resolved")
    .filter(({ stream, data }) => data.as === "retry" && requests.includes(stream + data.request))
    .flatMap(({ index }) => journal.commits[index]?.position ?? []);
}

/** Nobody is told of a failure that was none, or of a result that no call gave. */
export function checkResults({ journal, executions, cancelled }: World) {
  const failures = journal.events<{ error: { message: string } }>(/^(agent\.tool|workflow\.step)\.failed$/);

  for (const { stream, data } of failures) {
    if (!cancelled.has(rootOf(stream))) assert.match(data.error.message, TRUE_FAILURES);
  }

  for (const { data } of journal.events(/^(agent\.tool|workflow\.step)\.completed$/)) {
    if (typeof data.output !== "string" || data.output === SERVED) continue;
    assert(
      executions.some(({ label }) => label === data.output),
      `"${data.output}" is a result of no call`,
    );
  }

  const refunded = new Set(executions.flatMap(({ tool, label }) => (tool === "refund" ? label : [])));
  assert(refunded.size <= journal.events("approval.granted").length, "a refund had no approval");
}
