import { hash } from "../events/hash.ts";

const BITS = 4;
const WIDTH = 1 << BITS;
const DEEPEST = 32 / BITS;
const MOST_IN_BUCKET = 16;

type Pair<Row> = readonly [key: string, row: Row];

/** A hash trie. A bucket that grows too large splits into branches, by the next bits of each key's hash. */
type Node<Row> = readonly Pair<Row>[] | { readonly branches: readonly Node<Row>[] };

const NONE: readonly never[] = [];

/**
 * An immutable map from text to rows, for state that grows with a run. A change copies only the path to its
 * row, and two versions of a table are compared in time that depends on what changed between them.
 */
export class Table<Row> {
  private readonly root: Node<Row>;
  readonly size: number;

  private constructor(root: Node<Row>, size: number) {
    this.root = root;
    this.size = size;
  }

  static empty<Row>(): Table<Row> {
    return new Table<Row>(NONE, 0);
  }

  get(key: string): Row | undefined {
    return find(this.root, key, 0);
  }

  /** Setting a row to undefined removes it. */
  set(key: string, row: Row | undefined): Table<Row> {
    const before = this.get(key);
    if (before === row) return this;

    const size = this.size + Number(row !== undefined) - Number(before !== undefined);
    return new Table(size === 0 ? NONE : put(this.root, key, row, 0), size);
  }

  /** Changes some fields of a row, if it is there. */
  update(key: string, fields: Partial<Row>): Table<Row> {
    const row = this.get(key);
    return row === undefined ? this : this.set(key, { ...row, ...fields });
  }

  /** In an order that is arbitrary, but the same on every replay. */
  entries(): readonly Pair<Row>[] {
    return pairsIn(this.root);
  }

  /** The keys whose rows were added, replaced or removed. */
  changedSince(earlier: Table<Row>): string[] {
    const keys: string[] = [];
    compare(earlier.root, this.root, 0, keys);
    return keys;
  }

  toJSON(): Record<string, Row> {
    return Object.fromEntries(this.entries());
  }
}

function slotOf(key: string, level: number): number {
  return (hash(key) >>> (level * BITS)) & (WIDTH - 1);
}

function find<Row>(node: Node<Row>, key: string, level: number): Row | undefined {
  if ("branches" in node) return find(node.branches[slotOf(key, level)] ?? NONE, key, level + 1);

  return node[indexIn(node, key)]?.[1];
}

/** The length of the bucket, if the key is not in it. */
function indexIn<Row>(bucket: readonly Pair<Row>[], key: string): number {
  let index = 0;
  while (index < bucket.length && bucket[index]?.[0] !== key) index++;
  return index;
}

function put<Row>(node: Node<Row>, key: string, row: Row | undefined, level: number): Node<Row> {
  if ("branches" in node) {
    const slot = slotOf(key, level);
    return { branches: node.branches.with(slot, put(node.branches[slot] ?? NONE, key, row, level + 1)) };
  }

  const index = indexIn(node, key);
  const bucket = row === undefined ? node.toSpliced(index, 1) : node.toSpliced(index, 1, [key, row]);
  if (bucket.length <= MOST_IN_BUCKET || level === DEEPEST) return bucket;

  const branches = Array<readonly Pair<Row>[]>(WIDTH).fill(NONE);
  for (const pair of bucket) {
    const slot = slotOf(pair[0], level);
    branches[slot] = [...(branches[slot] ?? NONE), pair];
  }
  return { branches };
}

function pairsIn<Row>(node: Node<Row>): readonly Pair<Row>[] {
  return "branches" in node ? node.branches.flatMap(pairsIn) : node;
}

function compare<Row>(before: Node<Row>, after: Node<Row>, level: number, keys: string[]): void {
  if (before === after) return;

  if ("branches" in before && "branches" in after) {
    for (let slot = 0; slot < WIDTH; slot++) {
      compare(before.branches[slot] ?? NONE, after.branches[slot] ?? NONE, level + 1, keys);
    }
    return;
  }

  for (const pair of pairsIn(after)) if (find(before, pair[0], level) !== pair[1]) keys.push(pair[0]);
  for (const pair of pairsIn(before)) if (find(after, pair[0], level) === undefined) keys.push(pair[0]);
}
