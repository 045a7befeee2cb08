import { type ReactNode, useId, useMemo } from "react";
import { type Arrow, type Box, laidOut, type Point } from "./layout.ts";
import { Scroller } from "./page.tsx";

/** It shrinks this far to fit, and then scrolls. */
const SMALLEST = 0.72;

interface GraphProps {
  label: string;
  direction: "LR" | "TB";
  gap: number;
  boxes: (Box & { content: ReactNode })[];
  arrows: (Arrow & { className?: string; title?: string })[];
}

export function Graph({ label, direction, gap, boxes, arrows }: GraphProps): ReactNode {
  const head = useId();

  // The shape is laid out once, however often its colours change.
  const shape = JSON.stringify([
    boxes.map(({ id, width, height }) => ({ id, width, height })),
    arrows.map(({ from, to }) => ({ from, to })),
  ]);
  const { width, height, corners, routes } = useMemo(
    () => laidOut(...(JSON.parse(shape) as [Box[], Arrow[]]), direction, gap),
    [shape, direction, gap],
  );

  /** Between neighbouring columns, an arrow goes from side to side. */
  function pathOf(from: string, to: string, route: Point[]): string {
    const [start, end, size] = [corners.get(from), corners.get(to), boxes[0]];
    if (direction === "TB" || route.length > 3 || !start || !end || !size) return curveThrough(route);

    const [left, top, bottom] = [start.x + size.width, start.y + size.height / 2, end.y + size.height / 2];
    const middle = (left + end.x - 6) / 2;
    return `M${left} ${top}C${middle} ${top} ${middle} ${bottom} ${end.x - 6} ${bottom}H${end.x}`;
  }

  return (
    <Scroller label={label} className="graph">
      <svg viewBox={`0 0 ${width} ${height}`} style={{ maxWidth: width, minWidth: width * SMALLEST }}>
        <title>{label}</title>
        <marker
          id={head}
          viewBox="0 0 8 8"
          refX="7.5"
          refY="4"
          markerWidth="7"
          markerHeight="7"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0 8 4 0 8z" />
        </marker>

        {arrows.map(({ from, to, className = "", title }, index) => (
          <path
            key={`${from} ${to}`}
            className={`arrow ${className}`}
            d={pathOf(from, to, routes[index] ?? [])}
            markerEnd={`url(#${head})`}
          >
            {title && <title>{title}</title>}
          </path>
        ))}

        {boxes.map(({ id, content }) => (
          <g key={id} transform={`translate(${corners.get(id)?.x} ${corners.get(id)?.y})`}>
            {content}
          </g>
        ))}
      </svg>
    </Scroller>
  );
}

/** Each inner point is rounded off. */
function curveThrough(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];

    if (index === 0 || !next) return `${index === 0 ? "M" : "L"}${x} ${y}`;
    return index === points.length - 2
      ? `Q${x} ${y} ${(x + 3 * next.x) / 4} ${(y + 3 * next.y) / 4}`
      : `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return steps.join("");
}
