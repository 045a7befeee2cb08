// npm run bench:search -- [--engine sqlite|postgres] [--only product|quality|speed] [--small]
import { parseArgs } from "node:util";
import { outsideData } from "../../support/outside-data.ts";
import { hasPgvector } from "../../support/servers/postgres.ts";
import { withIndex } from "./stage.ts";

const { values } = parseArgs({
  options: { engine: { type: "string" }, only: { type: "string" }, small: { type: "boolean" } },
});
const engines = chosen(values.engine, ["sqlite", "postgres"]);
const parts = chosen(values.only, ["product", "quality", "speed"]);
if (!outsideData) refuse("The texts are Cranfield's. Set TROUPE_TEST_DATA to a folder with data/cranfield/.");

// They read the collection as they load.
const { product } = await import("./product.ts");
const { quality } = await import("./quality.ts");
const { speed } = await import("./speed.ts");

for (const engine of engines) {
  if (engine === "postgres" && !hasPgvector) refuse("No PostgreSQL here has pgvector. `.ci/run` installs one.");
  console.log(`\n${engine}, in milliseconds`);

  if (parts.includes("product")) await product(engine);
  if (parts.includes("quality")) await withIndex(engine, quality);
  if (parts.includes("speed")) await withIndex(engine, (index) => speed(index, values.small ? [1e4] : [1e4, 1e5]));
}

function chosen(value: string | undefined, choices: string[]): string[] {
  if (value === undefined) return choices;
  return choices.includes(value) ? [value] : refuse(`"${value}" is not ${choices.join(" or ")}.`);
}

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}
