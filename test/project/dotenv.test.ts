// biome-ignore-all lint/suspicious/noTemplateCurlyInString: people write variables in this way
import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { textOf } from "../../services/check/remark.ts";
import { OWN_VARIABLES } from "../../services/project/settings/variables.ts";
import { checkFolder } from "../../services/system/check.ts";
import { loadProject } from "../../services/system/project.ts";
import { project } from "../support/folder.ts";

const load = (dotenv: string | Buffer, env = {}) => loadProject({ dir: project({ ".env": dotenv }), env });

const CLEAN = '# Mine\nexport A = café # note\n\nB="x#y"\nKEY="one\ntwo words\n"\nC: 3\nD=\nE=#none\n';

it.each([
  ["plain", CLEAN],
  ["with a BOM and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["as UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
])(".env gives the same values, and no warning, when saved %s", async (_, content) => {
  const { settings, warnings } = await load(content);

  expect(settings.dotenv).toEqual({ A: "café", B: "x#y", KEY: "one\ntwo words\n", C: "3", D: "", E: "" });
  expect(warnings).toEqual([]);
});

it.each([
  ["API_KEY hunter2", "this line sets nothing"],
  ["hunter2", "this line sets nothing"],
  ["set API_KEY=hunter2", "this is a command for a shell"],
  ['$env:API_KEY="hunter2"', "this is a command for a shell"],
  ["\u200bAPI_KEY=hunter2", "this line has U+200B"],
  ['API_KEY="hunter2', "the quote would be part of API_KEY"],
  ['API_KEY="hunter2";', "the quote would be part of API_KEY"],
  ["API_KEY=“hunter2”", "in API_KEY, these are curly quotes"],
  ["API_KEY=hunter2#1", "API_KEY ends at its #"],
  ["TROUPE_MODLE=hunter2", 'this sets TROUPE_MODLE, which Troupe does not read. Did you mean "TROUPE_MODEL"?'],
  [
    "antropic_api_key=hunter2",
    'this sets antropic_api_key, which Troupe does not read. Did you mean "ANTHROPIC_API_KEY"?',
  ],
])("the line %j of .env is told, without its value", async (line, flaw) => {
  const { warnings } = await load(`A=1\n${line}\nB=2`);

  expect(warnings).toEqual([expect.stringContaining(`.env:2: ${flaw}`)]);
  expect(warnings[0]).not.toContain("hunter2");
});

it("a misspelt variable of the environment is told too", async () => {
  expect((await load("", { TROUPE_STOR: "x", TROUPE_TEST_DATA: "x" })).warnings).toEqual([
    'The environment sets TROUPE_STOR, which Troupe does not read. Did you mean "TROUPE_STORE"?',
  ]);
});

it("a name that is near one that is set is taken for the user's own", async () => {
  expect((await load("OPENAI_API_KEY=a\nOPENAI_API_KEY2=b")).warnings).toEqual([]);
});

it("troupe check only warns of what another program may need in .env", async () => {
  const { problems, warnings } = await checkFolder(project({ ".env": "A=1\nB=${A}\nTROUPE_COLOUR=1\nA=2" }));

  expect(problems).toEqual([]);
  expect(warnings.map(textOf)).toEqual([
    ".env:1: A is set again on line 4, which wins.",
    expect.stringContaining(".env:2: B is used just as it is written"),
    expect.stringContaining(".env:3: Troupe does not read TROUPE_COLOUR"),
  ]);
});

it("every variable that the services read is known as Troupe's own", () => {
  const files = readdirSync("services", { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"));
  const read = files.flatMap((file) => readFileSync(`services/${file}`, "utf8").match(/(?<=env\.)TROUPE_\w+/g) ?? []);

  expect(read).toContain("TROUPE_MODEL");
  expect(OWN_VARIABLES).toEqual(expect.arrayContaining(read));
});
