import { existsSync } from "node:fs";
import { transformSync } from "esbuild";
import { expect, it } from "vitest";
import { sourceWithout } from "./guard.ts";
import { GUARDS } from "./guards.ts";

it.each(GUARDS)("can still take out the guard $rule", (guard) => {
  expect(() => transformSync(sourceWithout(guard), { loader: "ts" })).not.toThrow();
  expect(existsSync(guard.test ?? "test/simulation")).toBe(true);
});
