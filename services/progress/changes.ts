// What each event changes in the tree that a person watches.

import { Ballot } from "../../events/debate.ts";
import { formatDuration } from "../../events/duration.ts";
import { isObject, type Json } from "../../events/json.ts";
import { Verdict } from "../../events/plan.ts";
import { costText, localTime } from "../text/figures.ts";
import { ofDialogue } from "./dialogue.ts";
import { abandonSteps, begin, type Node, set } from "./node.ts";
import type { Change } from "./scene.ts";

const FROM_RECORD = "from the record";

export const changeBy: Change = (event, scene) =>
  ofRun(event, scene) ?? (scene.run.isConversation ? ofDialogue(event, scene) : ofWork(event, scene));

const ofWork: Change = (event, scene) => ofAgent(event, scene) ?? ofStep(event, scene) ?? ofCall(event, scene);

const ofRun: Change = ({ type, data }, { run }) => {
  switch (type) {
    case "workflow.started":
      return begin(run, data.definition.isPlan ? "" : data.workflow);
    case "agent.started":
      return begin(run, run.label.startsWith(data.agent) ? "" : data.agent);
    case "orchestrator.started":
      return begin(run, data.goal.split("\n\n", 1)[0] ?? "");
    case "conversation.started":
      return begin(Object.assign(run, { isConversation: true }), data.message);
    case "debate.started":
    case "diagnosis.started":
    case "undo.started":
    case "actor.released":
      return set(run, "running");

    case "diagnosis.made":
      return begin(run, `${data.remedy}: ${data.finding}`);
    case "agent.completed":
      // A Coder that is dismissed has given its last answer already.
      return run.mark === "done" ? undefined : set(run, "done", gistOf(data.output));
    case "debate.completed":
      return set(run, "done", data.output.reason);
    case "actor.quarantined":
      return set(run, "failed", `quarantined: ${data.reason}`);
    case "actor.abandoned":
      abandonSteps(run);
      return set(run, "cancelled", "abandoned");
  }

  const ending = /^\w+\.(completed|cancelled|failed|rejected)$/.exec(type)?.[1];
  if (ending) abandonSteps(run);

  if (ending === "completed" || ending === "cancelled") return set(run, ending === "completed" ? "done" : ending);
  return ending && "error" in data ? set(run, "failed", data.error?.message) : undefined;
};

const ofAgent: Change = ({ type, data }, { run, at, call, isCopy }) => {
  switch (type) {
    case "agent.turn.started":
      run.model = data.model;
      return undefined;
    case "agent.replied":
      run.streamed = "";
      return undefined;
    case "agent.model.failed":
      run.streamed = "";
      run.cause = data.window === undefined ? data.error.message : "";
      return undefined;
    case "agent.retry.scheduled": {
      const when = data.isCooldown ? sleeping(data.until, at) : `tries again in ${formatDuration(data.until - at)}`;
      return set(run, "sleeping", `${when}: ${data.error.message}`);
    }
    case "agent.retry.started": {
      const cause = run.mark === "running" && run.cause ? ` after ${run.cause}` : "";
      if (run.mark === "running" && !cause && data.model === run.model) return undefined;

      run.model = data.model;
      return set(run, "running", `trying ${data.model}${cause}`);
    }
    case "agent.compaction.started":
      return set(run, "running", "making room in its window");
    case "agent.compacted":
      return void set(run, "running");
    case "agent.budget.reached":
      return set(run, "waiting", `reached the cap of ${costText(data.cap)}`);
    case "agent.funded":
      return set(run, "running");
    case "agent.answer.sent":
      return run.mark === "running" ? set(run, "done") : undefined;
    case "message.queued":
      return run.mark === "done" || run.mark === "pending" ? set(run, "running") : undefined;

    case "agent.round.ended":
      return set(call(`check ${data.round}`), "running");
    case "agent.round.checked": {
      const check = call(`check ${data.round}`);
      const restored = data.restored.length > 0 ? `put back ${data.restored.join(", ")}. ` : "";
      return data.passed ? set(check, "done", restored) : set(check, "failed", restored + failureIn(data.output));
    }

    case "agent.tool.requested":
      return set(call(data.call, data.tool), "running");
    // A sub-agent is a run of its own, and speaks for itself.
    case "agent.tool.completed":
      return data.trail ? undefined : set(call(data.call, data.tool), "done", isCopy ? FROM_RECORD : undefined);
    case "agent.tool.failed":
      return data.trail ? undefined : sourced(set(call(data.call, data.tool), "failed", data.error.message), isCopy);
  }
};

const ofStep: Change = ({ type, data }, { at, call, isCopy }) => {
  switch (type) {
    case "workflow.step.started":
      if (data.tool === undefined) return void set(call(data.step), "running");
      return Object.assign(begin(call(data.step), data.tool), { gist: data.attempt ? `try ${data.attempt}` : "" });
    case "workflow.step.expanded": {
      const { items } = data;
      return begin(Object.assign(call(data.step), { items }), items.length === 1 ? "1 item" : `${items.length} items`);
    }
    case "workflow.step.skipped":
      return set(
        call(data.step),
        "skipped",
        data.because === "if" ? "skipped" : "skipped: a step that it needs failed",
      );
    case "workflow.try.failed":
      return void sourced(set(call(data.step), "running", data.error.message), isCopy);
    case "workflow.step.paused": {
      const step = call(data.step);
      const retrying = `tries again in ${formatDuration(data.until - at)}: ${step.cause}`;
      return set(step, "sleeping", step.cause ? retrying : sleeping(data.until, at));
    }
    case "workflow.step.bypassed":
      return sourced(set(call(data.step), "skipped", `optional, and failed: ${data.error.message}`), isCopy);

    // A step that is a run has spoken for itself.
    case "workflow.step.joined":
    case "workflow.step.completed":
      return call(data.step).mark === "done"
        ? undefined
        : set(call(data.step), "done", isCopy ? FROM_RECORD : undefined);
    case "workflow.step.failed":
      return hasStopped(call(data.step))
        ? undefined
        : sourced(set(call(data.step), "failed", data.error.message), isCopy);

    case "diagnosis.try.started":
      return data.tool === undefined ? undefined : begin(call(data.call), data.tool);
    case "undo.call.started":
      return set(call(data.call), "running");
    case "undo.call.skipped":
      return set(call(data.call), "skipped", data.reason);
    case "diagnosis.try.completed":
    case "undo.call.completed":
      return call(data.call).mark === "running" ? set(call(data.call), "done") : undefined;
    case "diagnosis.try.failed":
    case "undo.call.failed":
      return hasStopped(call(data.call)) ? undefined : set(call(data.call), "failed", data.error.message);
  }
};

const ofCall: Change = ({ type, data }, { call }) => {
  switch (type) {
    case "approval.requested":
      return set(call(data.call), "waiting", "needs approval");
    case "approval.granted": {
      const gist = data.edit ? `approved with ${JSON.stringify(data.edit)}` : "";
      return set(Object.assign(call(data.call), { gist }), "running", gist || "approved");
    }
    case "question.asked":
      return set(call(data.call), "waiting", "needs an answer");
    case "question.answered":
      return void set(call(data.call), "done");
    case "request.withdrawn":
      return void set(call(data.call), "cancelled");
    case "outcome.unknown":
      return set(call(data.call), "waiting", data.reason ? `outcome unknown: ${data.reason}` : "outcome unknown");
    case "outcome.resolved":
      return set(call(data.call), "running", `resolved: ${data.as}`);
  }
};

/** The mark comes first, since a long note is clipped. The cause stays as it is, for the runs above to match. */
function sourced(node: Node, isCopy: boolean): Node {
  return isCopy && node.note ? Object.assign(node, { note: `${FROM_RECORD}: ${node.note}` }) : node;
}

function hasStopped({ mark }: Node): boolean {
  return mark === "failed" || mark === "cancelled";
}

function sleeping(until: number, now: number): string {
  const time = localTime(new Date(until).toISOString());
  return `sleeps until ${until - now < 86_400_000 ? time.slice(11) : time} (${formatDuration(until - now)})`;
}

/** How a check ended, and the first line of its output that tells of a failure. The rest would not fit. */
function failureIn(output: string): string {
  const [ending = "", ...lines] = output.split("\n");
  const telling = lines.find((line) => /\b(not ok|fail(ed|ure)?)\b|error\b|✖/i.test(line));
  return telling ? `${ending} ${telling}` : output;
}

/** What a plan, a verdict or a ballot comes to. */
function gistOf(output: Json): string | undefined {
  const { data: verdict } = Verdict.safeParse(output);
  if (verdict) return `${verdict.approve ? "yes" : `no, ${verdict.severity} severity`}: ${verdict.reason}`;

  const { data: ballot } = Ballot.safeParse(output);
  if (ballot) return `${ballot.choice}: ${ballot.reason}`;
  return isObject(output) && typeof output.summary === "string" ? output.summary : undefined;
}
