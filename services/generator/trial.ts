// Loads a proposed plugin and runs its test, in a folder of their own and in other processes.
import { existsSync, realpathSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { z } from "zod";
import type { Proposal } from "../../commands/generator.ts";
import type { Sandbox } from "../../infra/sandbox/port.ts";
import { reportOn, succeeded } from "../tools/builtin/shell/report.ts";
import { runCommand } from "../tools/builtin/shell/run-command.ts";

const TIMEOUT = 60_000;
/** How the result of `troupe tools test --json` begins, if the test has passed. */
const PASSED = '{"passed":true,';

/** It is the plugin's own word, and only a summary for the person who reads its code. */
const Findings = z
  .array(z.object({ name: z.string().regex(/^\S{1,128}$/), secrets: z.array(z.string().regex(/^\w{1,100}$/)).max(50) }))
  .min(1)
  .max(50);
export type Findings = z.infer<typeof Findings>;

export function filesOf({ name, code, test }: Proposal): [path: string, text: string][] {
  return [
    [`plugins/${name}.test.ts`, test],
    [`plugins/${name}.ts`, code],
  ];
}

/** It throws what the model needs to know to mend them. Without a sandbox, they have all the user's rights. */
export async function trial(proposal: Proposal, sandbox: Sandbox | undefined, signal: AbortSignal): Promise<Findings> {
  const dir = realpathSync(await mkdtemp(join(tmpdir(), "troupe-trial-")));

  try {
    await mkdir(join(dir, "plugins"));
    for (const [path, text] of [["troupe.yaml", ""], ...filesOf(proposal)] as const)
      await writeFile(join(dir, path), text);

    const { command, readable } = installation();
    const result = await runCommand(`"$NODE" "$TROUPE" tools test ${proposal.name} --json`, {
      dir,
      env: { PATH: dirname(process.execPath), HOME: join(dir, "home"), NODE: process.execPath, TROUPE: command },
      timeout: TIMEOUT,
      signal,
      confined: sandbox && { sandbox, writable: [dir], readable },
    });

    const findings = succeeded(result) ? findingsIn(result.output) : undefined;
    if (!findings) throw new Error(`The plugin did not pass. ${reportOn(result, TIMEOUT).replaceAll(`${dir}/`, "")}`);
    return findings;
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

function findingsIn(output: string): Findings | undefined {
  const line = output.split("\n").findLast((each) => each.startsWith(PASSED));

  try {
    return Findings.parse(JSON.parse(line ?? "").tools);
  } catch {
    return undefined;
  }
}

/** Troupe's own command, and all that it needs to read. The folder that it is installed in may be the project's. */
function installation(): { command: string; readable: string[] } {
  const dist = dirname(createRequire(import.meta.url).resolve("troupe"));
  const modules: string[] = [];

  for (let folder = dirname(dist); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "node_modules"))) modules.push(join(folder, "node_modules"));
  }

  const readable = [
    dist,
    join(dirname(dist), "package.json"),
    ...modules,
    ...modules.map((path) => realpathSync(path)),
  ];
  return { command: join(dist, "cli.js"), readable: [...new Set(readable)] };
}
