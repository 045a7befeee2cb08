import {
  Background,
  ControlButton,
  Controls,
  type Edge,
  Handle,
  MarkerType,
  type Node,
  type NodeChange,
  type NodeProps,
  Position,
  ReactFlow,
  useReactFlow,
  useViewportStore,
} from "@xyflow/react";
import { CircleAlert, LayoutGrid, Wrench } from "lucide-react";
import { type DragEvent, type KeyboardEvent, type ReactNode, useEffect, useMemo, useState } from "react";
import { laidOut, type Point } from "../parts/layout.ts";
import { amend } from "../parts/place.ts";
import { type Edit, link, removeStep } from "./edits.ts";
import type { Step } from "./outline.ts";
import { DRAGGED, ICONS } from "./palette.tsx";

const SIZE = { width: 184, height: 56 };
const FIT = { maxZoom: 1, padding: 0.15 };
const NODE_TYPES = { step: StepNode };

type StepNode = Node<{ step: Step; isFlawed: boolean }, "step">;

interface CanvasProps {
  steps: Step[];
  chosen: string | undefined;
  flawed: ReadonlySet<string>;
  places: ReadonlyMap<string, Point>;
  setPlaces(places: ReadonlyMap<string, Point>): void;
  mayEdit: boolean;
  apply(edit: Edit): void;
  /** Gives the new step's id. */
  onDrop(key: string): string | undefined;
}

export function Canvas({ steps, chosen, flawed, places, setPlaces, mayEdit, apply, onDrop }: CanvasProps): ReactNode {
  const flow = useReactFlow();
  const [chosenEdge, setChosenEdge] = useState<string>();
  const corners = useCorners(steps);

  // Until the user places something, the drawing arranges itself.
  const width = useViewportStore((state) => state.width);
  useEffect(
    () => void (places.size === 0 && corners.size > 0 && width > 0 && flow.fitView(FIT)),
    [flow, places, corners, width],
  );

  const nodes = steps.map(
    (step): StepNode => ({
      id: step.id,
      type: "step",
      position: places.get(step.id) ?? corners.get(step.id) ?? { x: 0, y: 0 },
      ...SIZE,
      measured: SIZE,
      selected: step.id === chosen,
      ariaLabel: `Step ${step.id}`,
      data: { step, isFlawed: flawed.has(step.id) },
    }),
  );

  const edges = steps.flatMap(({ id: target, needs }) =>
    needs
      .filter((need) => corners.has(need))
      .map(
        (source): Edge => ({
          id: `${source} ${target}`,
          source,
          target,
          markerEnd: { type: MarkerType.ArrowClosed },
          selected: chosen === undefined && chosenEdge === `${source} ${target}`,
        }),
      ),
  );

  const place = (id: string, point: Point): void =>
    setPlaces(new Map([...nodes.map((node) => [node.id, node.position] as const), [id, point]]));

  function follow(changes: Iterable<NodeChange<StepNode>>): void {
    for (const change of changes) {
      if (change.type === "position" && change.position) place(change.id, change.position);
      if (change.type === "select" && change.selected) choose(change.id);
    }
  }

  /** Either a step or a link is chosen, never both. */
  function choose(step: string | undefined, edge?: string): void {
    amend({ step });
    setChosenEdge(edge);
  }

  function remove({ key }: KeyboardEvent): void {
    if (!mayEdit || (key !== "Delete" && key !== "Backspace")) return;

    const edge = edges.find(({ selected }) => selected);
    if (chosen !== undefined) apply(removeStep(chosen));
    else if (edge) apply(link(edge.source, edge.target, false));
  }

  function drop(event: DragEvent): void {
    const id = onDrop(event.dataTransfer.getData(DRAGGED));
    const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });

    event.preventDefault();
    if (id) place(id, { x: x - SIZE.width / 2, y: y - SIZE.height / 2 });
  }

  return (
    <div className="card canvas">
      {steps.length === 0 && (
        <p className="hint">Drag a tool, an agent or a subflow here. Then link steps by their dots.</p>
      )}

      <ReactFlow
        {...{
          nodes,
          edges,
          nodeTypes: NODE_TYPES,
          nodesConnectable: mayEdit,
          minZoom: 0.2,
          multiSelectionKeyCode: null,
        }}
        aria-label="The workflow's steps"
        deleteKeyCode={null}
        onKeyDown={remove}
        onNodesChange={follow}
        onEdgesChange={(changes) => {
          for (const each of changes) if (each.type === "select" && each.selected) choose(undefined, each.id);
        }}
        onConnect={({ source, target }) => apply(link(source, target, true))}
        isValidConnection={({ source, target }) => source !== target}
        onPaneClick={() => choose(undefined)}
        onDragOver={(event) => event.preventDefault()}
        onDrop={drop}
      >
        <Background gap={20} />
        <Controls showInteractive={false} fitViewOptions={FIT}>
          <ControlButton aria-label="Tidy up" title="Tidy up" onClick={() => setPlaces(new Map())}>
            <LayoutGrid />
          </ControlButton>
        </Controls>
      </ReactFlow>
    </div>
  );
}

function StepNode({ data: { step, isFlawed } }: NodeProps<StepNode>): ReactNode {
  const Icon = step.kind ? ICONS[step.kind] : Wrench;

  return (
    <div className={isFlawed ? "block flawed" : "block"}>
      <Handle type="target" position={Position.Top} />
      <Icon />
      <span>
        <b>{step.id}</b>
        <small>
          {step.kind} {step.target}
        </small>
      </span>
      {isFlawed && <CircleAlert role="img" aria-label="It has a problem" />}
      <Handle type="source" position={Position.Bottom} />
    </div>
  );
}

/** Typing in a field changes the steps and not their shape, and must not move them. */
function useCorners(steps: Step[]): ReadonlyMap<string, Point> {
  const shape = JSON.stringify(steps.map(({ id, needs }) => ({ id, needs })));

  return useMemo(() => {
    const all: Pick<Step, "id" | "needs">[] = JSON.parse(shape);
    const arrows = all.flatMap(({ id, needs }) => needs.map((from) => ({ from, to: id })));

    return all.length === 0
      ? new Map()
      : laidOut(
          all.map(({ id }) => ({ id, ...SIZE })),
          arrows,
          "TB",
          48,
        ).corners;
  }, [shape]);
}
