import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import ts from "typescript";
import { beforeAll, expect, it } from "vitest";
import { programOf } from "../../scripts/reference/compiler.ts";
import { referencePages } from "../../scripts/reference/pages.ts";

const filesIn = (dir: string, pattern: RegExp) =>
  readdirSync(dir, { recursive: true, encoding: "utf8" })
    .filter((path) => pattern.test(path) && !path.includes(".troupe"))
    .map((path) => resolve(dir, path));

const TYPED = [...filesIn("examples", /\.ts$/), ...filesIn("scripts/reference", /\.ts$/)];

let program: ts.Program;
beforeAll(() => {
  program = programOf(TYPED);
});

it("the reference is up to date. If not, run: npm run reference", async () => {
  for (const [path, text] of Object.entries(await referencePages(program))) {
    expect(readFileSync(path, "utf8"), path).toBe(text);
  }
});

it("the examples, and the script that writes the reference, have no type errors", () => {
  const host = { getCanonicalFileName: String, getCurrentDirectory: process.cwd, getNewLine: () => "\n" };
  const errors = TYPED.map((path) => program.getSourceFile(path)).flatMap((file) => [
    ...program.getSyntacticDiagnostics(file),
    ...program.getSemanticDiagnostics(file),
  ]);

  expect(ts.formatDiagnostics(errors, host)).toBe("");
});

it("the table of variables names those of Troupe, its providers and OpenTelemetry that the source does, and no others", () => {
  const VARIABLE = /\b(?:TROUPE_[A-Z_]*[A-Z]|OTEL_[A-Z_]*[A-Z]|[A-Z_]+_(?:API_KEY|BASE_URL)|OLLAMA_HOST|NO_COLOR)\b/g;

  // Streams on NATS, an example in a message, and a key that is only kept from commands.
  const UNREAD = ["TROUPE_WORK", "TROUPE_EVENTS", "TROUPE_DEAD", "GROQ_API_KEY", "GOOGLE_API_KEY"];

  const source = ["services", "infra"]
    .flatMap((dir) => filesIn(dir, /\.ts$/))
    .map((path) => readFileSync(path, "utf8").replace(/variableFor\("(\w+)"/g, "OTEL_EXPORTER_OTLP_$1"))
    .join("\n");

  const firstCells = readFileSync("docs/reference/environment.md", "utf8").match(/^\|[^|]*/gm) ?? [];
  const namesIn = (text: string) => [...new Set(text.match(VARIABLE))].filter((name) => !UNREAD.includes(name)).sort();

  expect(namesIn(firstCells.join())).toEqual(namesIn(source));
});
