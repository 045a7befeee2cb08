// Which steps lie before which. Walking back from each step in turn would take quadratic time on a long chain.
import { dependentsOf, type Node } from "../../../actors/plans/graph.ts";

/** For each step, the steps that it reads. */
type Readings = ReadonlyMap<string, ReadonlySet<string>>;

const BITS = 32;

/** Of the steps that each step reads, those that it does not need, even through others. One behind a cycle has none. */
export function unneeded(steps: readonly Node[], readings: Readings): Readings {
  const order = inOrder(steps);
  const places = new Map(order.map(({ id }, place) => [id, place]));
  const needs = order.map((step) => step.needs.flatMap((need) => places.get(need) ?? []));

  const isOnOwnLine = lineTest(needs);

  const readers = new Map<string, string[]>();
  for (const [reader, read] of readings) {
    const place = places.get(reader);

    for (const id of read) {
      if (place === undefined || isOnOwnLine(places.get(id), place)) continue;

      if (!readers.has(id)) readers.set(id, []);
      readers.get(id)?.push(reader);
    }
  }

  const edges = edgesOf(needs);
  const found = new Map<string, Set<string>>();
  const read = [...readers.keys()];

  // One pass down the graph answers for 32 steps, with a bit for each.
  for (let first = 0; first < read.length; first += BITS) {
    const batch = read.slice(first, first + BITS);
    const before = bitsBefore(
      batch.map((id) => places.get(id)),
      edges,
      needs.length,
    );

    for (const [bit, id] of batch.entries()) {
      const lacking = readers.get(id)?.filter((reader) => !((before[places.get(reader) ?? 0] ?? 0) & (1 << bit)));
      for (const reader of lacking ?? []) found.set(reader, (found.get(reader) ?? new Set<string>()).add(id));
    }
  }
  return found;
}

/**
 * Following only each step's latest need gives trees, in which all that comes after a step is numbered in one range.
 * That settles a chain, and most other readings, at once. False means only that the whole graph must be asked.
 */
function lineTest(needs: number[][]): (earlier: number | undefined, later: number) => boolean {
  const parents = needs.map((own) => own.reduce((latest, need) => Math.max(latest, need), -1));
  const sizes = new Int32Array(needs.length).fill(1);

  for (let place = needs.length - 1; place >= 0; place--) {
    const parent = parents[place] ?? -1;
    if (parent >= 0) sizes[parent] = (sizes[parent] ?? 0) + (sizes[place] ?? 0);
  }

  const starts = new Int32Array(needs.length);
  const free = new Map<number, number>();

  for (const [place, parent] of parents.entries()) {
    const start = free.get(parent) ?? 0;
    starts[place] = start;
    free.set(parent, start + (sizes[place] ?? 0)).set(place, start + 1);
  }

  return (earlier, later) => {
    if (earlier === undefined) return false;

    const distance = (starts[later] ?? 0) - (starts[earlier] ?? 0);
    return distance > 0 && distance < (sizes[earlier] ?? 0);
  };
}

/** Pairs of a place and one that it needs, in order. They are gone through many times, which is quickest flat. */
function edgesOf(needs: number[][]): Int32Array {
  return Int32Array.from(needs.flatMap((own, place) => own.flatMap((need) => [place, need])));
}

/** For each place, a bit for each of the marked places that it comes after. */
function bitsBefore(marked: (number | undefined)[], edges: Int32Array, count: number): Int32Array {
  const own = new Int32Array(count);
  const before = new Int32Array(count);
  for (const [bit, place] of marked.entries()) if (place !== undefined) own[place] = 1 << bit;

  for (let edge = 0; edge < edges.length; edge += 2) {
    const place = edges[edge] ?? 0;
    const need = edges[edge + 1] ?? 0;
    before[place] = (before[place] ?? 0) | (own[need] ?? 0) | (before[need] ?? 0);
  }
  return before;
}

/** Each step after all that it needs. Those behind a cycle are left out. */
function inOrder(steps: readonly Node[]): Node[] {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const dependents = dependentsOf(steps);
  const unmet = new Map(steps.map(({ id, needs }) => [id, needs.filter((need) => byId.has(need)).length]));
  const order = steps.filter(({ id }) => unmet.get(id) === 0);

  for (const { id } of order) {
    for (const next of dependents.get(id) ?? []) {
      unmet.set(next, (unmet.get(next) ?? 0) - 1);
      if (unmet.get(next) === 0) order.push(byId.get(next) as Node);
    }
  }
  return order;
}
