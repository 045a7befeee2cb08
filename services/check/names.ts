// Names that loading lets pass, because a run can do without them: --model replaces a model, and a tool may be optional.

import { readdirSync } from "node:fs";
import { Problem } from "../../commands/problem.ts";
import type { Flaw, Path } from "../../commands/validation.ts";
import { providerOf } from "../models/providers.ts";
import { modelsIn } from "../project/fields.ts";
import { at, type Located, linesOf } from "../project/flaws.ts";
import { readSource } from "../project/folder/source.ts";
import type { Project } from "../project/project.ts";
import { dotenvEntries } from "../project/settings/dotenv.ts";
import { SettingsFile } from "../project/settings/file.ts";
import { locatedYaml } from "../project/yaml.ts";

type Read<Fields> = { located: Located<Fields> | Problem };

const SETTINGS = /^troupe(\.[\w-]+)?\.ya?ml$/;

export function unknownModels(project: Project): string[] {
  const { agents, workflows } = project.written;

  const flawsAt = (path: Path, listed: string[] = []): Flaw[] =>
    listed.flatMap((item, index) => modelsIn(item).flatMap((model) => at([...path, index], modelFlaw(model, project))));

  return [
    ...told(agents, ({ model }) => flawsAt(["model"], model)),
    ...told(everySettingsFile(project.dir), ({ model }) => flawsAt(["model"], model)),
    ...told(workflows, ({ steps }) =>
      Object.entries(steps).flatMap(([id, { members = [] }]) =>
        members.flatMap(({ model }, index) => flawsAt(["steps", id, "members", index, "model"], model)),
      ),
    ),
    ...dotenvModels(project),
  ];
}

export function absentTools({ written, tools }: Project): string[] {
  return told(written.agents, ({ optional = [] }) =>
    optional.flatMap((tool, index) => {
      const obstacle = tools.obstacleTo(tool);
      return at(["optional", index], obstacle && `${obstacle} The agent goes on without it.`);
    }),
  );
}

/** Also those of other environments, which would otherwise first be read where they are deployed. */
export function brokenSettings(dir: string): string[] {
  return everySettingsFile(dir).flatMap(({ located }) => (located instanceof Problem ? linesOf(located) : []));
}

function everySettingsFile(dir: string): Read<SettingsFile>[] {
  return readdirSync(dir)
    .filter((name) => SETTINGS.test(name))
    .map((name) => ({ located: attempt(() => locatedYaml(readSource(dir, name), SettingsFile)) }));
}

function dotenvModels(project: Project): string[] {
  const flaws = modelsIn(project.settings.dotenv.TROUPE_MODEL).flatMap((model) => modelFlaw(model, project) ?? []);

  return flaws.map((flaw) => {
    const entry = dotenvEntries(project.dir).findLast(({ name }) => name === "TROUPE_MODEL");
    return `.env:${entry?.line}: ${flaw}`;
  });
}

function modelFlaw(model: string, project: Project): string | undefined {
  const provider = attempt(() => providerOf(model, project));
  return provider instanceof Problem ? provider.message : undefined;
}

function told<Fields>(read: Read<Fields>[], flawsOf: (fields: Fields) => Flaw[]): string[] {
  return read.flatMap(({ located }) => {
    if (located instanceof Problem) return [];

    const flaws = flawsOf(located.fields);
    return flaws.length > 0 ? linesOf(located.blame(flaws)) : [];
  });
}

function attempt<Result>(work: () => Result): Result | Problem {
  try {
    return work();
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}
