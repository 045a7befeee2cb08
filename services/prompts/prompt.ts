// A prompt with all that it inherits, checked and ready to render.
import { createHash } from "node:crypto";
import type { Template } from "liquidjs";
import { Problem } from "../../commands/problem.ts";
import { didYouMean, suggest } from "../../commands/suggestion.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import type { JsonObject } from "../../events/json.ts";
import { Block, type Blocks } from "./block.ts";
import { childrenOf, parse, problemAt, render, variablesIn } from "./liquid.ts";
import { FACTS, type Facts, type Variables, valuesOf } from "./variables.ts";

/** The block that every prompt has, so that a `base` written as plain text still leaves the roles their place. */
const ROLE = "role";

interface File {
  name: string;
  text: string;
}

export interface Prompt {
  name: string;
  description?: string;
  file: File;
  parent?: Prompt;
  version: string;
  /** It has no front matter, and is given to the model as it stands. */
  isPlain: boolean;
  variables: Variables;
  /** The names that it reads, and those that it assigns. */
  reads: ReadonlySet<string>;
  assigns: ReadonlySet<string>;
  /** The oldest ancestor's text, then what each prompt after it adds. */
  parts: (Template[] | string)[];
  blocks: Blocks;
}

/** An agent whose instructions are yet to be rendered, if it names a prompt. */
export interface ProjectAgent extends AgentDefinition {
  draft?: { prompt: Prompt; given: JsonObject };
}

type Written = Pick<Prompt, "name" | "description" | "file" | "parent" | "variables"> & { body: string };

export function plainPrompt(name: string, file: File): Prompt {
  return {
    name,
    file,
    version: versionOf(file),
    isPlain: true,
    variables: new Map(),
    reads: new Set(),
    assigns: new Set(),
    ...laidOut([], file, [file.text]),
  };
}

/** The lines of `body` are numbered as the file's are. */
export function templatePrompt({ body, ...own }: Written): Prompt {
  const { parent } = own;
  const nodes = parse(body, own.file.name);
  const { read, assigned } = variablesIn(nodes);
  const known = [...own.variables.keys(), ...FACTS, ...(parent?.assigns ?? [])];

  for (const { segments, location } of read) {
    const name = String(segments[0]);
    if (known.includes(name)) continue;

    const advice = didYouMean(name, known) ?? ' Declare it under "variables", or keep it as text with {% raw %}.';
    throw new Problem("invalid", `${own.file.name}:${location.row}: there is no variable "${name}".${advice}`);
  }

  return {
    ...own,
    version: versionOf(own.file, parent),
    isPlain: false,
    reads: new Set([...(parent?.reads ?? []), ...read.map(({ segments }) => String(segments[0]))]),
    assigns: new Set([...(parent?.assigns ?? []), ...assigned]),
    ...(parent ? extended(parent, nodes) : laidOut(nodes, own.file, [nodes])),
  };
}

export function textOf(prompt: Prompt, given: JsonObject, facts: Facts): string {
  const { file, isPlain, parts, blocks, variables } = prompt;
  return isPlain ? file.text : render(parts, blocks, { ...valuesOf(variables, given), ...facts }, file.name);
}

type Layout = Pick<Prompt, "parts" | "blocks">;

function laidOut(nodes: Template[], file: File, parts: Prompt["parts"]): Layout {
  const blocks = withNew(new Map(), blocksIn(nodes));
  if (blocks.has(ROLE)) return { parts, blocks };

  const place = parse(`{% block ${ROLE} %}{% endblock %}`, file.name);
  return { parts: [place, ...parts], blocks: withNew(blocks, blocksIn(place)) };
}

/** Outermost blocks take the place of the parent's. All else follows the parent's text. */
function extended(parent: Prompt, nodes: Template[]): Layout {
  const outermost = nodes.filter((node) => node instanceof Block);
  const added = nodes.filter((node) => !(node instanceof Block));
  const blocks = new Map(parent.blocks);

  for (const block of outermost) {
    const { label, content } = block;
    const earlier = parent.blocks.get(label);

    if (!earlier) {
      throw problemAt(block, `"${parent.name}" has no block "${label}".${suggest(label, parent.blocks.keys())}`);
    }
    if (blocks.get(label) !== earlier) throw problemAt(block, `the block "${label}" is here twice. Join the two.`);

    const keepsEarlier = variablesIn(content).read.some(({ segments }) => segments[0] === "block");
    blocks.set(label, keepsEarlier ? [...earlier, content] : [content]);
  }

  const inner = blocksIn([...added, ...outermost.flatMap(({ content }) => content)]);
  return { parts: [...parent.parts, added], blocks: withNew(blocks, inner) };
}

function withNew(known: Blocks, found: Block[]): Blocks {
  const blocks = new Map(known);

  for (const block of found) {
    if (blocks.has(block.label)) {
      const remedy = "Rename it, or to replace an inherited one, put it outside every other tag.";
      throw problemAt(block, `there is already a block "${block.label}". ${remedy}`);
    }
    blocks.set(block.label, [block.content]);
  }
  return blocks;
}

function blocksIn(nodes: Template[]): Block[] {
  return nodes.flatMap((node) => [...(node instanceof Block ? [node] : []), ...blocksIn(childrenOf(node))]);
}

function versionOf({ text }: File, parent?: Prompt): string {
  return createHash("sha256")
    .update(`${parent?.version ?? ""}\n${text}`)
    .digest("hex")
    .slice(0, 12);
}
