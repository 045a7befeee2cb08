// A public command for a knowledge base, as its actor takes it: with the settings added, and each source named once.
import { isAbsolute, resolve } from "node:path";
import type { Sent } from "../../commands/command.ts";
import { BaseName, baseCommands } from "../../commands/knowledge.ts";
import type { CommandLetter } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import type { Root, Terms } from "../../events/knowledge.ts";
import type { Models } from "../models/models.ts";
import type { Project } from "../project/project.ts";
import { DEFAULT_CAP } from "../project/settings/settings.ts";
import { within } from "../tools/builtin/folder/folder.ts";
import { type Bases, baseStream } from "./bases.ts";

export interface IntakeParts {
  project: Project;
  models: Models;
  bases: Bases;
  /** Whether commands come only from programs at this machine. */
  isLocal: boolean;
}

export async function baseLetter({ type, to, id, data }: Sent, parts: IntakeParts): Promise<CommandLetter> {
  const { project, bases, isLocal } = parts;
  const base = parsed(BaseName, to, `The knowledge base "${to}"`).normalize();

  const letter = (inner: string, asked: object): CommandLetter => ({
    type: "command",
    kind: "knowledge",
    stream: baseStream(base),
    command: { type: inner, id, data: asked },
  });

  if (type === "knowledge.ingest") {
    const { sources, documents, labels: given, crawl: limits, maxCost } = parsed(baseCommands[type], data, type);
    const labels = given ?? {};

    const roots = sources.map((source): Root => {
      const name = sourceName(source, project.dir);
      return isSite(name) ? { type: "site", name, labels, limits } : { type: "path", name, labels, mayLeave: isLocal };
    });
    const uploads = documents.map(({ source, text = "", base64 = Buffer.from(text).toString("base64") }) => ({
      source,
      base64,
      labels,
    }));

    return letter("knowledge.add", { base, roots, uploads, terms: await termsOf(maxCost, parts), keepsLabels: !given });
  }

  await bases.ensure(base);

  if (type === "knowledge.sync") {
    return letter("knowledge.refresh", { terms: await termsOf(parsed(baseCommands[type], data, type).maxCost, parts) });
  }

  const { sources } = parsed(baseCommands["knowledge.remove"], data, type);
  return letter("knowledge.drop", {
    sources: sources.map((given) => ({ given, name: sourceName(given, project.dir) })),
  });
}

/** A path from the project's folder, or a whole one if it lies outside; or an address without its fragment. */
export function sourceName(source: string, dir: string): string {
  if (isSite(source)) return siteName(source);

  const whole = resolve(dir, source);
  return (within(dir, whole) ?? whole) || ".";
}

/** A prefix that is written as a path is named as its sources are. */
export function prefixName(prefix: string, dir: string): string {
  if (!isAbsolute(prefix) && !/^\.\.?\//.test(prefix)) return prefix;

  const name = sourceName(prefix, dir);
  return name === "." ? "" : name + (prefix.endsWith("/") ? "/" : "");
}

export function isSite(source: string): boolean {
  return /^https?:\/\//i.test(source);
}

function siteName(source: string): string {
  if (!URL.canParse(source)) throw new Problem("invalid", "One of the sources begins like an address, and is not one.");

  const url = new URL(source);
  if (url.username || url.password) {
    throw new Problem(
      "invalid",
      `The address of ${url.origin} holds a name or a password, which would be kept in the log.`,
    );
  }

  url.hash = "";
  return url.href;
}

async function termsOf(maxCost: number | undefined, { project, models }: IntakeParts): Promise<Terms> {
  const { embedding, limits } = project.settings;
  if (embedding) await models.ensureEmbedding(embedding.model);

  return { embedding, maxCost: maxCost ?? limits.cost ?? DEFAULT_CAP };
}
