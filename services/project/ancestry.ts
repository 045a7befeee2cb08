// Which steps lie before which. Walking back from each step in turn would take quadratic time on a long chain.
import { dependentsOf, type Node } from "../../actors/plans/graph.ts";

/** For each step, the steps that it reads. */
type Readings = ReadonlyMap<string, ReadonlySet<string>>;

const BITS = 32;

/** Of the steps that each step reads, those that it does not need, even through others. One behind a cycle has none. */
export function unneeded(steps: readonly Node[], readings: Readings): Readings {
  const order = inOrder(steps);
  const places = new Map(order.map(({ id }, place) => [id, place]));
  const needs = order.map((step) => step.needs.flatMap((need) => places.get(need) ?? []));

  const readers = new Map<string, string[]>();
  for (const [reader, read] of readings) {
    for (const id of places.has(reader) ? read : []) {
      if (!readers.has(id)) readers.set(id, []);
      readers.get(id)?.push(reader);
    }
  }

  const found = new Map<string, Set<string>>();
  const read = [...readers.keys()];

  // One pass down the graph answers for 32 steps, with a bit for each.
  for (let first = 0; first < read.length; first += BITS) {
    const batch = read.slice(first, first + BITS);
    const before = bitsBefore(
      batch.map((id) => places.get(id)),
      needs,
    );

    for (const [bit, id] of batch.entries()) {
      const lacking = readers.get(id)?.filter((reader) => !((before[places.get(reader) ?? 0] ?? 0) & (1 << bit)));
      for (const reader of lacking ?? []) found.set(reader, (found.get(reader) ?? new Set<string>()).add(id));
    }
  }
  return found;
}

/** For each place, a bit for each of the marked places that it comes after. */
function bitsBefore(marked: (number | undefined)[], needs: number[][]): Int32Array {
  const own = new Int32Array(needs.length);
  const before = new Int32Array(needs.length);
  for (const [bit, place] of marked.entries()) if (place !== undefined) own[place] = 1 << bit;

  for (let place = 0; place < needs.length; place++) {
    let bits = 0;
    for (const need of needs[place] ?? []) bits |= (own[need] ?? 0) | (before[need] ?? 0);
    before[place] = bits;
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
