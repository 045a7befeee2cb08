import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import ignore from "ignore";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { FOLDERS, yamlNames } from "../../project/folder/layout.ts";
import { templateFolder } from "../templates.ts";
import { EXIT, print, printJson, say, shellWord } from "../terminal/output.ts";

const DOTENV = `# One key is enough. For a local model, set TROUPE_MODEL=ollama/NAME instead.
# ANTHROPIC_API_KEY=
# GEMINI_API_KEY=
# MISTRAL_API_KEY=
# OPENAI_API_KEY=
`;

const NEXT_STEPS = [
  "troupe run --workflow hello    # needs no key",
  'troupe run --agent editor "Say what this project does"    # with a key in .env',
  "troupe serve                   # the dashboard",
];

/** Writes a small project. It replaces no file. */
export function init(dir: string, { json }: { json?: boolean }): number {
  let files: string[];

  try {
    checkRoomIn(dir);
    files = [...copyStarter(dir), ...addDotenv(dir)];
  } catch (error) {
    throw error instanceof Problem ? error : new Problem("invalid", `${dir} cannot be set up: ${messageOf(error)}`);
  }

  if (json) printJson({ dir: resolve(dir), files });
  else print(files.map((file) => join(dir, file)).join("\n"));

  const entry = resolve(dir) === resolve() ? [] : [`cd ${shellWord(dir)}`];
  say(["\nTry:", ...entry, ...NEXT_STEPS].join("\n  "));
  return EXIT.done;
}

function checkRoomIn(dir: string): void {
  const elsewhere = "To start one in a new folder: troupe init NAME";

  const settings = yamlNames("troupe")
    .map((file) => join(dir, file))
    .find(existsSync);
  if (settings) throw new Problem("refused", `This is a project already, since it has ${settings}. ${elsewhere}`);

  // A troupe.yaml would have Troupe run the code of a plugins/ that was never meant for it.
  const taken = Object.keys(FOLDERS).find((name) => existsSync(join(dir, name)) && readdirSync(join(dir, name))[0]);
  if (taken) {
    const cause = `${join(dir, taken)}/ has files already, which a project here would load.`;
    throw new Problem("refused", `${cause} If they are for Troupe, add an empty troupe.yaml. ${elsewhere}`);
  }
}

function copyStarter(dir: string): string[] {
  const starter = templateFolder("starter");
  cpSync(starter, dir, { recursive: true, force: false });

  const paths = readdirSync(starter, { recursive: true, encoding: "utf8" });
  return paths.filter((path) => statSync(join(starter, path)).isFile());
}

/** It is for keys, so it is private and is kept out of git. One that exists is its owner's business. */
function addDotenv(dir: string): string[] {
  const [dotenv, gitignore] = [join(dir, ".env"), join(dir, ".gitignore")];
  if (existsSync(dotenv)) return [];

  writeFileSync(dotenv, DOTENV, { mode: 0o600 });

  const rules = existsSync(gitignore) ? readFileSync(gitignore, "utf8") : "";
  if (ignore().add(rules).ignores(".env")) return [".env"];

  appendFileSync(gitignore, /[^\n]$/.test(rules) ? "\n.env\n" : ".env\n");
  return [".env", ".gitignore"];
}
