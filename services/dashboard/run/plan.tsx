import type { ReactNode } from "react";
import { childOf } from "../../../events/address.ts";
import type { Step } from "../../../events/steps.ts";
import { clip } from "../../text/clip.ts";
import { Graph } from "../parts/graph.tsx";
import { Card } from "../parts/page.tsx";
import { amend, usePlace } from "../parts/place.ts";
import { lookOf } from "../parts/status.tsx";
import { placeOf, type Reel } from "./reel.ts";
import { linkToNode } from "./timeline.tsx";
import type { ViewProps } from "./view.ts";

const SIZE = { width: 196, height: 52 };
/** Past these, a picture says less than the timeline, and takes long to lay out. */
const MOST = { steps: 150, needs: 400, plans: 50 };

interface Drawing {
  /** Absent until it runs. */
  stream?: string;
  summary?: string;
  steps: { id: string; needs: string[]; does: string }[];
}

export function Plan({ run, reel }: ViewProps): ReactNode {
  const chosen = usePlace().query.plan;
  const workflows = reel.all("workflow.started").slice(0, MOST.plans);
  const drawing = drawingOf(reel, chosen);
  if (!drawing) return null;

  const { stream, summary, steps } = drawing;
  const choice = workflows.length > 1 && (
    <select aria-label="Which plan" value={stream ?? ""} onChange={({ target }) => amend({ plan: target.value })}>
      {stream === undefined && <option value="">The plan that is proposed</option>}
      {workflows.map((each) => (
        <option key={each.stream} value={each.stream}>
          {placeOf(each.stream) || run.name}
        </option>
      ))}
    </select>
  );

  return (
    <Card title={stream ? "Plan" : "Proposed plan"} aside={choice}>
      {summary && <p className="muted">{summary}</p>}
      {steps.length > MOST.steps || steps.flatMap(({ needs }) => needs).length > MOST.needs ? (
        <p className="muted">
          Its {steps.length.toLocaleString()} steps are too many to draw. The timeline has them all.
        </p>
      ) : (
        <Steps run={run} reel={reel} {...drawing} />
      )}
    </Card>
  );
}

function Steps({ run, reel, stream, steps }: ViewProps & Drawing): ReactNode {
  const nodeOf = (id: string): ReturnType<Reel["tree"]["find"]> =>
    stream === undefined ? undefined : reel.tree.find(childOf(stream, id));
  const ids = new Set(steps.map(({ id }) => id));

  const boxes = steps.map(({ id, does }) => {
    const node = nodeOf(id);
    const mark = node?.mark ?? "pending";
    const [tone, Icon] = lookOf(mark);

    const content = (
      <a className={`step ${tone}`} href={node && linkToNode(node, run.id, reel)}>
        <title>{`${id}, ${mark}: ${node?.cause || does}`}</title>
        <rect {...SIZE} rx={9} />
        <Icon x={11} y={11} size={14} />
        <text x={32} y={22.5} className="name">
          {clip(id, 20)}
        </text>
        <text x={12} y={41}>
          {clip(does, 29)}
        </text>
      </a>
    );
    return { id, ...SIZE, content };
  });

  const arrows = steps.flatMap(({ id, needs }) =>
    needs
      .filter((need) => ids.has(need))
      .map((from) => ({ from, to: id, className: nodeOf(id)?.mark === "running" ? "flowing" : "" })),
  );
  return <Graph label="The steps, and what each needs" direction="LR" gap={56} boxes={boxes} arrows={arrows} />;
}

/** By default, the latest at the top of the run, whether or not it has begun. */
function drawingOf(reel: Reel, chosen: string | undefined): Drawing | undefined {
  const workflows = reel.all("workflow.started");
  const top = reel.events[0]?.stream;

  const started =
    workflows.find(({ stream }) => stream === (chosen ?? top)) ??
    workflows.findLast(({ data }) => data.definition.isPlan) ??
    workflows[0];
  const proposals = [...reel.all("orchestrator.planned"), ...reel.all("orchestrator.decided")]
    .filter(({ stream }) => stream === top)
    .sort((a, b) => a.n - b.n);

  const proposed = proposals.at(-1);
  if (proposed && !chosen && proposed.n > (started?.n ?? 0)) {
    const { summary, steps } = proposed.data.plan;
    return { summary, steps: steps.map(({ id, needs, task }) => ({ id, needs, does: task })) };
  }

  if (!started) return undefined;
  const summary = proposals.findLast(({ n }) => n < started.n)?.data.plan.summary;
  const { steps, isPlan } = started.data.definition;

  return {
    stream: started.stream,
    summary,
    steps: steps.map((step) => ({ id: step.id, needs: step.needs, does: deedOf(step, isPlan) })),
  };
}

function deedOf(step: Step, isPlan: boolean): string {
  if ("tool" in step) return `tool ${step.tool}`;
  if ("agent" in step) return isPlan ? (step.topic ?? step.task) : `agent ${step.agent}`;
  if ("workflow" in step) return `workflow ${step.workflow}`;
  if ("sleep" in step) return `sleep ${step.sleep}`;
  return "approval" in step ? "approval" : "debate";
}
