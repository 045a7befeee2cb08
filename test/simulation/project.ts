// The project that hosts run. Reading it costs more than most seeds do, so each variant is read once.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Base, openBase } from "../../services/system/base.ts";
import { counter } from "../support/actors.ts";
import { DOLLARS_A_TOKEN } from "./model.ts";
import { PARTS } from "./parts/all.ts";
import { alarmOrPostman } from "./parts/own-actors.ts";
import { SCHEDULED } from "./parts/schedule.ts";
import { TOOLS } from "./tools.ts";

export interface Variant {
  isPriced: boolean;
  hasSchedule: boolean;
}

const bases = new Map<string, Base>();

/** What all hosts of a variant have in common. `folder` is where projects may be written. */
export async function baseFor(variant: Variant, folder: string) {
  const dir = join(folder, `project-${Object.values(variant).join("-")}`);
  const base = bases.get(dir) ?? (await read(variant, dir));

  bases.set(dir, base);
  return base;
}

async function read(variant: Variant, dir: string) {
  for (const [name, content] of Object.entries(filesOf(variant))) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), JSON.stringify(content));
  }

  const env = { TROUPE_MODEL: "script/simulated,script/stand-by" };
  const base = await openBase({ dir, env, drives: "all", plugins: [...TOOLS, counter, alarmOrPostman] });
  if (base.project.warnings.length > 0) throw new Error(base.project.warnings.join("\n"));

  // An erasure would otherwise wait for the real disk, which takes no known time on the virtual clock.
  base.project.settings.isIsolated = true;
  return base;
}

function filesOf({ isPriced, hasSchedule }: Variant): Record<string, object> {
  const prices = { models: { "script/*": { price: { input: 0, output: DOLLARS_A_TOKEN * 1e6 } } } };
  const settings = { embedding: "script/vectors", limits: { cost: 2 }, ...(isPriced && prices) };

  return Object.assign({ "troupe.yaml": settings }, ...PARTS.map(({ files }) => files), hasSchedule && SCHEDULED);
}
