import type { Mark, Node } from "../../progress/node.ts";
import { clip } from "../../text/clip.ts";
import type { Colour, Paint } from "../terminal/colour.ts";

const SIGNS: Record<Mark, [sign: string, colour: Colour]> = {
  pending: ["·", "dim"],
  running: ["▸", "cyan"],
  sleeping: ["…", "yellow"],
  waiting: ["?", "yellow"],
  done: ["✓", "green"],
  failed: ["✗", "red"],
  cancelled: ["–", "dim"],
  skipped: ["–", "dim"],
};

export interface Layout {
  paint: Paint;
  width: number;
  /** How many of one node's children are listed. Those that need watching come first. */
  mostChildren: number;
  /** Stands for work in progress. */
  spinner?: string;
}

export function treeLines(node: Node, layout: Layout, indent = ""): string[] {
  const inner = `${indent}  `;
  const shown = chosen(node.children, layout.mostChildren);
  const hidden = node.children.length - shown.length;
  const streamed = clip(node.streamed.slice(-Math.max(10, layout.width - inner.length - 2)), layout.width);

  return [
    nodeLine(node, node.label, layout, indent),
    ...shown.flatMap((child) => treeLines(child, layout, inner)),
    ...(hidden > 0 ? [inner + layout.paint("dim", `… and ${hidden} more`)] : []),
    ...(streamed ? [inner + layout.paint("dim", `│ ${streamed}`)] : []),
  ];
}

/** A node by itself, named by its path, for a log that cannot be redrawn. */
export function pathLine(node: Node, layout: Layout): string {
  const labels = [node.label];

  // An item's label already names its step.
  for (let below = node; below.parent?.parent; below = below.parent) {
    if (!below.label.startsWith(`${below.parent.label}[`)) labels.unshift(below.parent.label);
  }

  return nodeLine(node, labels.join(" › "), layout, "");
}

function nodeLine(node: Node, name: string, { paint, width, spinner }: Layout, indent: string): string {
  const { mark, role } = node;
  const note = node.note || node.gist;
  const [sign, colour] = SIGNS[mark];
  const label = clip(name, Math.max(10, width - indent.length - 3));
  const room = width - indent.length - label.length - 5;

  // A goal is too long to stand before a note.
  const detail = note && role.length > 30 ? note : [role, note].filter(Boolean).join(" · ");
  const remark = detail && room >= 8 ? `  ${paint("dim", clip(detail, room))}` : "";
  return `${indent}${paint(colour, (mark === "running" && spinner) || sign)} ${label}${remark}`;
}

function chosen(children: Node[], most: number): Node[] {
  if (children.length <= most) return children;

  const marked = (...marks: Mark[]): Node[] => children.filter(({ mark }) => marks.includes(mark));
  const ranked = [
    marked("waiting"),
    marked("running", "sleeping"),
    marked("failed", "cancelled", "done").reverse(),
    marked("pending", "skipped"),
  ];
  const kept = new Set(ranked.flat().slice(0, most));
  return children.filter((child) => kept.has(child));
}
