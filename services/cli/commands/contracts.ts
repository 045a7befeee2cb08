import { join } from "node:path";
import { contractsOf } from "../../contracts/contracts.ts";
import { writeContracts } from "../../contracts/folder.ts";
import { busSubjects } from "../../system/contracts.ts";
import { loadProject } from "../../system/project.ts";
import { exposeDotenv } from "../process.ts";
import { EXIT, print, printJson, say } from "../terminal/output.ts";

export async function contracts(dir: string, { json }: { json?: boolean }): Promise<number> {
  exposeDotenv();
  const project = await loadProject({});
  const { warnings } = project;
  for (const warning of warnings) say(`warning: ${warning}`);

  const files = contractsOf(project, await busSubjects());
  writeContracts(dir, files);

  if (json) printJson({ dir, files: [...files.keys()].sort(), warnings });
  else print(`Wrote ${files.size} files. Start from ${join(dir, "asyncapi.json")}.`);
  return EXIT.done;
}
