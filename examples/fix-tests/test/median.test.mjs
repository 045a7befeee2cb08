import assert from "node:assert/strict";
import { test } from "node:test";
import { median } from "../src/median.mjs";

test("orders numbers by size", () => assert.equal(median([10, 9, 2]), 9));
test("averages the middle two of an even count", () => assert.equal(median([1, 2, 3, 4]), 2.5));
