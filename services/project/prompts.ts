import { parse } from "node:path";
import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { didYouMean } from "../../commands/suggestion.ts";
import type { JsonObject } from "../../events/json.ts";
import { BUILT_IN, BUILT_IN_FOLDER, type Role } from "../prompts/built-in.ts";
import { type Prompt, plainPrompt, templatePrompt, textOf } from "../prompts/prompt.ts";
import { NO_RECORD } from "../prompts/track-record.ts";
import { Declarations, declarationFlaw, declare, unfilled } from "../prompts/variables.ts";
import { hintFor } from "./folder/hints.ts";
import { readSource, type Source } from "./folder/source.ts";
import type { Settings } from "./settings/settings.ts";
import { splitFrontMatter } from "./syntax/front-matter.ts";
import { parseYaml, problemIn } from "./yaml.ts";

export const PromptName = z.string().regex(/^[\w-][\w.-]*$/, "must be the name of a file in prompts/, without .md");

const MOST_ANCESTORS = 20;

const FrontMatter = z.strictObject({
  description: z.string().optional(),
  extends: PromptName.optional(),
  variables: Declarations.nullish(),
});

/** A prompt's name, and its path in the user's folder unless the built-in one is meant. */
interface Place {
  name: string;
  path?: string;
}

/** The built-in prompts, and the user's over them. Each is read once, when it is first asked for. */
export class Prompts {
  readonly environment: string | null;
  readonly #dir: string;
  readonly #hint: (name: string) => string;
  readonly #paths = new Map<string, string>();
  readonly #loaded = new Map<string, Prompt>();

  constructor(dir: string, { env, isProject }: Settings) {
    this.environment = env.TROUPE_ENV || null;
    this.#dir = dir;
    this.#hint = hintFor("prompts", dir, isProject);
  }

  get names(): string[] {
    return [...new Set([...BUILT_IN, ...this.#paths.keys()])].sort();
  }

  add(path: string): void {
    const { name } = parse(path);
    const earlier = this.#paths.get(name);

    if (earlier)
      throw new Problem("invalid", `${path}: the prompt "${name}" is already defined by ${earlier}. Rename it.`);
    this.#paths.set(name, path);
  }

  has(name: string): boolean {
    return this.#paths.has(name) || BUILT_IN.includes(name);
  }

  missing(name: string): Problem {
    const advice = didYouMean(name, this.names) ?? ` ${this.#hint(name)}`;
    return new Problem("invalid", `There is no prompt "${name}".${advice}`);
  }

  placeOf(name: string): Place {
    if (!this.has(name)) throw this.missing(name);
    return { name, path: this.#paths.get(name) };
  }

  source({ name, path }: Place): Source {
    if (path) return readSource(this.#dir, path);
    return { ...readSource(BUILT_IN_FOLDER, `${name}.md`), name: `built-in ${name}.md` };
  }

  get(name: string): Prompt {
    return this.#load(this.placeOf(name), []);
  }

  /** No agent's file stands behind a role, to give its variables their values. */
  role(name: Role): Prompt {
    const prompt = this.get(name);
    const variable = unfilled(prompt.variables, {});
    if (variable === undefined) return prompt;

    const message = `"${variable}" needs a default, since Troupe's own roles use this prompt and give it no values.`;
    throw problemIn(this.#declarer(prompt, variable), { path: ["variables", variable], message });
  }

  /** The text for an agent that has never run. Making it finds the mistakes that only rendering shows. */
  preview(prompt: Prompt, given: JsonObject, agent: string): string {
    return textOf(prompt, given, { agent, environment: this.environment, ...NO_RECORD });
  }

  /** The front matter of the oldest prompt in the line that has a variable. */
  #declarer({ file, parent }: Prompt, variable: string): Source {
    if (parent?.variables.has(variable)) return this.#declarer(parent, variable);
    return splitFrontMatter(file)?.head ?? file;
  }

  /** `heirs` are the prompts that are waiting for this one. */
  #load(place: Place, heirs: Place[]): Prompt {
    const prompt = this.#loaded.get(keyOf(place)) ?? this.#read(place, heirs);
    this.#loaded.set(keyOf(place), prompt);
    return prompt;
  }

  #read(place: Place, heirs: Place[]): Prompt {
    const file = this.source(place);
    if (file.text.trim() === "") throw new Problem("invalid", `${file.name}:1: it is empty. Fill it, or delete it.`);

    const split = splitFrontMatter(file);
    if (!split) return plainPrompt(place.name, file);

    const { head, body } = split;
    const { description, extends: parentName, variables: declared } = parseYaml(head, FrontMatter);
    const parent = parentName === undefined ? undefined : this.#parent(parentName, head, [...heirs, place]);
    const inherited = parent?.variables ?? new Map();

    const flaw = declarationFlaw(declared ?? {}, inherited);
    if (flaw) throw problemIn(head, flaw);

    const variables = declare(declared ?? {}, inherited);
    return templatePrompt({ name: place.name, description, file, parent, variables, body });
  }

  #parent(name: string, head: Source, heirs: Place[]): Prompt {
    const refusal = (message: string): Problem => problemIn(head, { path: ["extends"], message });
    if (!this.has(name)) throw refusal(this.missing(name).message);

    const meansBuiltIn = name === heirs.at(-1)?.name && BUILT_IN.includes(name);
    const place = meansBuiltIn ? { name } : this.placeOf(name);

    const start = heirs.findIndex((heir) => keyOf(heir) === keyOf(place));
    if (start >= 0) throw this.#cycle(heirs.slice(start));

    const parent = heirs.length > MOST_ANCESTORS ? undefined : this.#load(place, heirs);
    if (parent && ancestorsOf(parent) < MOST_ANCESTORS) return parent;
    throw refusal(`prompts extend each other further than the limit of ${MOST_ANCESTORS}.`);
  }

  /** It is told from the same one of the user's files, wherever the cycle was entered. */
  #cycle(members: Place[]): Problem {
    const [path] = members.flatMap((member) => member.path ?? []).sort();
    const start = members.findIndex((member) => member.path === path);
    const names = [...members.slice(start), ...members.slice(0, start + 1)].map(({ name }) => name);

    const file = this.source({ name: names[0] ?? "", path });
    const message = `prompts extend each other in a cycle: ${names.join(" → ")}.`;
    return problemIn(splitFrontMatter(file)?.head ?? file, { path: ["extends"], message });
  }
}

function ancestorsOf({ parent }: Prompt): number {
  return parent ? 1 + ancestorsOf(parent) : 0;
}

function keyOf({ name, path }: Place): string {
  return path ?? name;
}
