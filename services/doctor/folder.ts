// What can be said of the user's folder once it has loaded.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../events/failure.ts";
import { LOG_FORMATS, LOG_LEVELS } from "../logging/logger.ts";
import { FOLDERS, yamlNames } from "../project/folder/layout.ts";
import { missedProject } from "../project/folder/whereabouts.ts";
import type { Project } from "../project/project.ts";
import { counted } from "../text/figures.ts";
import { traceSettingsIn } from "../traces/settings.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

const CHOICES = { TROUPE_LOG: LOG_LEVELS, TROUPE_LOG_FORMAT: LOG_FORMATS };

export function checkSettings({ dir, settings: { isProject, env } }: Project): Finding {
  const { TROUPE_ENV: stage } = env;

  for (const [name, choices] of Object.entries<readonly string[]>(CHOICES)) {
    const value = env[name];
    if (!value || choices.includes(value)) continue;
    return problem("settings", `${name} is "${value}".`, `Set it to one of ${choices.join(", ")}, or unset it.`);
  }

  try {
    traceSettingsIn(env);
  } catch (error) {
    return problem("settings", messageOf(error), "Correct it, or set OTEL_SDK_DISABLED=true.");
  }

  if (!isProject) return withoutSettings(dir);
  if (!stage) return ok("settings", "troupe.yaml is sound.");

  const overlay = `troupe.${stage}.yaml`;
  if (yamlNames(`troupe.${stage}`).some((file) => existsSync(join(dir, file)))) {
    return ok("settings", `troupe.yaml and ${overlay} are sound.`);
  }
  return warning("settings", `TROUPE_ENV is "${stage}", and there is no ${overlay}.`, "Add it, or correct TROUPE_ENV.");
}

export function checkDotenv({ settings: { skipsDotenv, dotenv, env } }: Project): Finding[] {
  if (skipsDotenv) {
    return [warning(".env", "It is not read, as there is no troupe.yaml.", "Add a troupe.yaml, which may be empty.")];
  }

  const names = Object.keys(dotenv);
  if (names.length === 0) return [];

  const overridden = names.filter((name) => env[name] !== dotenv[name]);
  const note = overridden.length > 0 ? ` The environment overrides ${overridden.join(", ")}.` : "";
  return [ok(".env", `It sets ${counted(names.length, "variable")}.${note}`)];
}

export function checkDefinitions(project: Project): Finding[] {
  const { settings, warnings, agents, workflows, tools } = project;
  if (!settings.isProject) return unreadFolders(project.dir);

  if (warnings.length > 0) {
    return warnings.map((flaw) => problem("definitions", flaw, "Correct the file. What does not use it still works."));
  }

  const counts = Object.entries({ agent: agents, workflow: workflows, tool: tools }).map(([noun, { all }]) =>
    counted(all.length, noun),
  );
  return [ok("definitions", `${counts.join(", ")}.`)];
}

function unreadFolders(dir: string): Finding[] {
  const found = Object.keys(FOLDERS)
    .filter((name) => existsSync(join(dir, name)))
    .map((name) => `${name}/`);
  if (found.length === 0) return [];

  const detail = `Nothing in ${found.join(", ")} is read, as there is no troupe.yaml.`;
  return [warning("definitions", detail, "If it is meant for Troupe, add a troupe.yaml, which may be empty.")];
}

function withoutSettings(dir: string): Finding {
  const missed = missedProject(dir);
  if (missed) return warning("settings", missed, "Run troupe in the project's folder.");

  return ok("settings", "There is no troupe.yaml, so only the environment counts.");
}
