import fc from "fast-check";
import { expect, it } from "vitest";
import { Table } from "../../actors/table.ts";

const key = fc.oneof(fc.nat(400).map(String), fc.constantFrom("", "__proto__", "é"));
const writes = fc.array(fc.tuple(key, fc.option(fc.nat(3), { nil: undefined })), { maxLength: 600, size: "max" });

function apply(start: [Table<number>, Map<string, number>], changes: [string, number | undefined][]): typeof start {
  let table = start[0];
  const map = new Map(start[1]);

  for (const [name, row] of changes) {
    table = table.set(name, row);
    if (row === undefined) map.delete(name);
    else map.set(name, row);
  }
  return [table, map];
}

it("holds what a Map would, leaves its earlier versions alone, and finds exactly the keys that changed", () => {
  const property = fc.property(writes, writes, (first, second) => {
    const [before, beforeMap] = apply([Table.empty(), new Map()], first);
    const [after, afterMap] = apply([before, beforeMap], second);
    const keys = [...new Set([...beforeMap.keys(), ...afterMap.keys()])];

    expect(new Map(before.entries())).toEqual(beforeMap);
    expect(keys.map((name) => after.get(name))).toEqual(keys.map((name) => afterMap.get(name)));
    expect(after.size).toBe(afterMap.size);
    expect(after.changedSince(before).sort()).toEqual(
      keys.filter((name) => beforeMap.get(name) !== afterMap.get(name)).sort(),
    );
  });

  fc.assert(property, { seed: 1, numRuns: 100 });
});
