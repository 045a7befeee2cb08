import { Graph, layout } from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

export interface Box {
  id: string;
  width: number;
  height: number;
}

export interface Arrow {
  from: string;
  to: string;
}

export interface Layout {
  width: number;
  height: number;
  /** The top left corner of each box. */
  corners: Map<string, Point>;
  /** In the order of the arrows. */
  routes: Point[][];
}

export function laidOut(boxes: Box[], arrows: Arrow[], direction: "LR" | "TB", gap: number): Layout {
  const graph = new Graph().setGraph({
    rankdir: direction,
    nodesep: 16,
    edgesep: 8,
    ranksep: gap,
    marginx: 6,
    marginy: 6,
  });

  // Ids are the user's, and the library keeps them as the keys of plain objects.
  const keys = new Map(boxes.map(({ id }, index) => [id, `n${index}`]));
  const ends = arrows.map(({ from, to }) => [keys.get(from), keys.get(to)]);

  // The library puts first, among equals, what it was given last.
  for (const [index, { width, height }] of [...boxes.entries()].reverse())
    graph.setNode(`n${index}`, { width, height });
  for (const [from, to] of ends.toReversed()) if (from && to) graph.setEdge(from, to, {});
  layout(graph);

  const corners = boxes.map(({ id, width, height }, index): [string, Point] => {
    const { x, y } = graph.node(`n${index}`);
    return [id, { x: x - width / 2, y: y - height / 2 }];
  });

  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    corners: new Map(corners),
    routes: ends.map(([from, to]) => (from && to ? graph.edge(from, to).points : [])),
  };
}
