import { expect, it } from "vitest";
import { unneeded } from "../../services/project/steps/ancestry.ts";
import { MOST_STEPS } from "../../services/project/workflow-file.ts";
import { loadProject } from "../../services/system/project.ts";
import { project } from "../support/folder.ts";

it("a workflow with too many steps is refused before any step is looked into", async () => {
  const steps = Array.from({ length: MOST_STEPS + 1 }, (_, at) => `  s${at}: { tool: absent }\n`);
  const { warnings } = await loadProject({ dir: project({ "workflows/w.yaml": `steps:\n${steps.join("")}` }) });

  expect(warnings).toEqual(["workflows/w.yaml:1: a workflow has from 1 to 100000 steps, and this has 100001."]);
});

it("the one reading that looks ahead is found in the longest chain", () => {
  const steps = Array.from({ length: MOST_STEPS }, (_, at) => ({ id: `s${at}`, needs: at > 0 ? [`s${at - 1}`] : [] }));
  const readings = new Map(steps.slice(1).map(({ id }, at) => [id, new Set([`s${at >> 1}`])]));
  readings.get("s7")?.add("s8");

  expect(unneeded(steps, readings)).toEqual(new Map([["s7", new Set(["s8"])]]));
});
