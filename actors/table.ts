import { hash } from "../events/hash.ts";

const BITS = 4;
const WIDTH = 1 << BITS;
const DEEPEST = 32 / BITS;
const MOST_IN_BUCKET = 16;

type Pair<Row> = readonly [key: string, row: Row];

type Bucket<Row> = readonly Pair<Row>[];

/** A hash trie. A bucket that grows too large splits into branches, by the next bits of each key's hash. */
type Node<Row> = Bucket<Row> | { readonly branches: readonly Node<Row>[] };

const NONE: readonly never[] = [];

/**
 * An immutable map from text to rows, for state that grows with a run. A change copies only the path to its
 * row, and two versions of a table are compared in time that depends on what changed between them.
 */
export class Table<Row> {
  private readonly root: Node<Row>;
  readonly size: number;

  static readonly #EMPTY: Table<unknown> = new Table(NONE, 0);

  private constructor(root: Node<Row>, size: number) {
    this.root = root;
    this.size = size;
  }

  static empty<Row>(): Table<Row> {
    return Table.#EMPTY as Table<Row>;
  }

  get(key: string): Row | undefined {
    return this.size === 0 ? undefined : find(this.root, key, 0);
  }

  /** Setting a row to undefined removes it. */
  set(key: string, row: Row | undefined): Table<Row> {
    const before = this.get(key);
    if (before === row) return this;

    const size = this.size + Number(row !== undefined) - Number(before !== undefined);
    return size === 0 ? Table.empty() : new Table(put(this.root, key, row, 0), size);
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

  /** @internal The keys whose rows were added, replaced or removed. */
  changedSince(earlier: Table<Row>): string[] {
    const keys: string[] = [];
    compare(earlier.root, this.root, 0, keys);
    return keys;
  }

  toJSON(): Record<string, Row> {
    return Object.fromEntries(this.entries());
  }
}

function isBucket<Row>(node: Node<Row>): node is Bucket<Row> {
  return Array.isArray(node);
}

function slotOf(code: number, level: number): number {
  return (code >>> (level * BITS)) & (WIDTH - 1);
}

function find<Row>(top: Node<Row>, key: string, topLevel: number): Row | undefined {
  const code = isBucket(top) ? 0 : hash(key);

  let node = top;
  for (let level = topLevel; !isBucket(node); level++) node = node.branches[slotOf(code, level)] as Node<Row>;

  const index = indexIn(node, key);
  return index < node.length ? (node[index] as Pair<Row>)[1] : undefined;
}

/** The length of the bucket, if the key is not in it. */
function indexIn<Row>(bucket: Bucket<Row>, key: string): number {
  let index = 0;
  while (index < bucket.length && (bucket[index] as Pair<Row>)[0] !== key) index++;
  return index;
}

function put<Row>(node: Node<Row>, key: string, row: Row | undefined, level: number): Node<Row> {
  if (!isBucket(node)) {
    const slot = slotOf(hash(key), level);
    const branches = node.branches.slice();

    branches[slot] = put(branches[slot] as Node<Row>, key, row, level + 1);
    return { branches };
  }

  const index = indexIn(node, key);
  const bucket = row === undefined ? node.toSpliced(index, 1) : node.toSpliced(index, 1, [key, row]);
  if (bucket.length <= MOST_IN_BUCKET || level === DEEPEST) return bucket;

  const branches = Array.from({ length: WIDTH }, (): Pair<Row>[] => []);
  for (const pair of bucket) branches[slotOf(hash(pair[0]), level)]?.push(pair);
  return { branches };
}

function pairsIn<Row>(node: Node<Row>): Bucket<Row> {
  return isBucket(node) ? node : (NONE as Bucket<Row>).concat(...node.branches.map(pairsIn));
}

function compare<Row>(before: Node<Row>, after: Node<Row>, level: number, keys: string[]): void {
  if (before === after) return;

  if (!isBucket(before) && !isBucket(after)) {
    for (let slot = 0; slot < WIDTH; slot++) {
      compare(before.branches[slot] as Node<Row>, after.branches[slot] as Node<Row>, level + 1, keys);
    }
    return;
  }

  for (const pair of pairsIn(after)) if (find(before, pair[0], level) !== pair[1]) keys.push(pair[0]);
  for (const pair of pairsIn(before)) if (find(after, pair[0], level) === undefined) keys.push(pair[0]);
}
