import assert from "node:assert/strict";
import { rootOf } from "../../../events/address.ts";
import { SERVED } from "../model.ts";
import { labelOf, UNSAFE_TOOLS } from "../tools.ts";
import type { World } from "../world.ts";

/** The calls of models, of memory and of documents, and a tool's own screen and check. */
const NOT_EXECUTIONS = /^(turn-|recall|store|read$|embed-)|:(screen|check)$/;
/** What a tool may be said to have failed of. Never of its host's death, unless ten died. */
const TRUE_FAILURES =
  /A person confirmed|The run stopped|simulated: (turned down|not yet)|did not finish|timing out|died 10 times/;

/** Nothing that was recorded starts again, and every execution has a start in the log that came first. */
export function checkRecordedSteps({ journal, executions }: World) {
  const closed = new Set<string>();
  const starts: number[] = [];

  for (const [index, { stream, changes }] of journal.commits.entries()) {
    for (const [move, key] of changes) {
      assert(!closed.has(`${stream} ${key}`), `${stream}: "${move}" of ${key} after it closed`);
      if (move === "close") closed.add(`${stream} ${key}`);
      if (move === "start" && !NOT_EXECUTIONS.test(key)) starts.push(index);
    }
  }

  for (const [place, { label, after }] of executions.toSorted((a, b) => a.after - b.after).entries()) {
    assert((starts[place] ?? after) < after, `"${label}" ran before its start was in the log`);
  }
}

/** An unsafe call runs at most once unless a person asks again, and a call has one key, which is its own. */
export function checkExecutions({ journal, executions }: World) {
  const unknown = journal.events<{ request: string; input: { label: string } }>("outcome.unknown");
  const labels = new Map(unknown.map(({ stream, data }) => [stream + data.request, labelOf(stream, data.input)]));
  const retried = journal
    .events("outcome.resolved")
    .flatMap(({ stream, data }) => (data.as === "retry" ? labels.get(stream + data.request) : []));

  for (const { tool, label, key } of executions) {
    const same = executions.filter((other) => other.label === label);
    assert.deepEqual(
      executions.filter((other) => other.key === key),
      same,
      `the key of "${label}"`,
    );

    const allowed = 1 + retried.filter((other) => other === label).length;
    assert(same.length <= allowed || !UNSAFE_TOOLS.includes(tool), `"${label}" ran ${same.length} times`);
  }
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
