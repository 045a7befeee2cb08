import { expect, it } from "vitest";
import { project } from "../support/folder.ts";
import { open } from "../support/troupe.ts";

const plugin = (code: string) => `import { defineTool, z } from "troupe";
${code}
export default defineTool({ name: "tell", description: "Tells", input: z.object({}), run: () => answer });`;

it.each([
  ["types", "interface A { b: string }\nconst answer = ({ b: 'yes' } satisfies A as A).b!;"],
  ["an enum", "enum Word { It = 'yes' }\nconst answer = Word.It;"],
  ["a parameter property", "class A { constructor(readonly b: string) {} }\nconst answer = new A('yes').b;"],
  ["one of Node's modules", "import path from 'node:path';\nconst answer = path.basename('/a/yes');"],
  ["an import below its use", "const answer = basename('/a/yes');\nimport { basename } from 'node:path';"],
  ["a default import below its use", "const answer = path.basename('/a/yes'); import path from 'node:path';"],
  ["a namespace", "namespace A { export const b = 'yes'; }\nconst answer = A.b;"],
  ["an await at the top", "const answer = await Promise.resolve('yes');"],
  ["import.meta", "const answer = import.meta.url.endsWith('tell.ts') && 'yes';"],
  ["another file that awaits", "import { answer } from '../lib/answer.ts';"],
  ["a dynamic import", "const answer = import('../lib/answer.ts').then((it) => it.answer);"],
])("loads a plugin with %s, whichever compiler that takes", async (_name, code) => {
  const files = { "plugins/tell.ts": plugin(code), "lib/answer.ts": "export const answer = await 'yes';" };
  const { troupe } = await open(project(files));

  expect(await (await troupe.start({ tool: "tell" })).result()).toMatchObject({ output: "yes" });
});

it.each([
  ["a syntax error", "\nconst answer = (;"],
  ["a name that is declared twice", "const answer = 1;\nconst answer = 2;"],
  ["a throw", "type A = string;\nthrow new Error('no' as A);"],
])("gives the line of %s", async (_name, code) => {
  const { troupe } = await open(project({ "plugins/tell.ts": plugin(code) }));

  expect(troupe.warnings).toEqual([expect.stringContaining("plugins/tell.ts:3")]);
});
