import { hash } from "./hash.ts";

const BITS = 4;
const WIDTH = 1 << BITS;
const DEPTH = 3;

type Bucket<Row> = readonly (readonly [key: string, row: Row])[];
type Branch<Row> = readonly Node<Row>[];
type Node<Row> = Branch<Row> | Bucket<Row> | undefined;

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
    return new Table<Row>(undefined, 0);
  }

  get(key: string): Row | undefined {
    const route = hash(key);
    let node = this.root;
    for (let level = 0; level < DEPTH && node; level++) node = (node as Branch<Row>)[slotOf(route, level)];

    return find(node as Bucket<Row> | undefined, key);
  }

  /** Setting a row to undefined removes it. */
  set(key: string, row: Row | undefined): Table<Row> {
    const before = this.get(key);
    if (before === row) return this;

    const size = this.size + Number(row !== undefined) - Number(before !== undefined);
    return new Table(put(this.root, hash(key), 0, key, row), size);
  }

  /** Changes some fields of a row, if it is there. */
  update(key: string, fields: Partial<Row>): Table<Row> {
    const row = this.get(key);
    return row === undefined ? this : this.set(key, { ...row, ...fields });
  }

  /** In an order that is arbitrary, but the same on every replay. */
  keys(): string[] {
    return this.changedSince(Table.empty());
  }

  entries(): [key: string, row: Row][] {
    return this.keys().map((key) => [key, this.get(key) as Row]);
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

function slotOf(route: number, level: number): number {
  return (route >>> (level * BITS)) & (WIDTH - 1);
}

function find<Row>(bucket: Bucket<Row> | undefined, key: string): Row | undefined {
  return bucket?.find((entry) => entry[0] === key)?.[1];
}

function put<Row>(
  node: Node<Row>,
  route: number,
  level: number,
  key: string,
  row: Row | undefined,
): Node<Row> {
  if (level === DEPTH) {
    const bucket = ((node ?? []) as Bucket<Row>).filter((entry) => entry[0] !== key);
    if (row !== undefined) bucket.push([key, row]);
    return bucket.length > 0 ? bucket : undefined;
  }

  const slot = slotOf(route, level);
  const branch: Node<Row>[] = node ? (node as Branch<Row>).slice() : Array(WIDTH).fill(undefined);
  branch[slot] = put(branch[slot], route, level + 1, key, row);
  return branch.some(Boolean) ? branch : undefined;
}

function compare<Row>(before: Node<Row>, after: Node<Row>, level: number, keys: string[]): void {
  if (before === after) return;

  if (level < DEPTH) {
    for (let slot = 0; slot < WIDTH; slot++) {
      compare((before as Branch<Row>)?.[slot], (after as Branch<Row>)?.[slot], level + 1, keys);
    }
    return;
  }

  const [old, next] = [before, after] as (Bucket<Row> | undefined)[];
  for (const [key, row] of next ?? []) if (find(old, key) !== row) keys.push(key);
  for (const [key] of old ?? []) if (find(next, key) === undefined) keys.push(key);
}
