import { describe, expect, it } from "vitest";
import { createLogger } from "../../services/logging/logger.ts";
import { withoutKeys } from "../../services/tools/builtin/sandbox/environment.ts";
import { cli } from "../support/cli.ts";
import { project } from "../support/folder.ts";

async function logging(format: "json" | "pretty") {
  const lines: string[] = [];
  const destination = { write: (line: string) => lines.push(line) };

  return { lines, logger: await createLogger({ level: "info", format, scrub: (text) => text, destination }) };
}

describe("a line of the log", () => {
  it("names the run that its stream lies in, as its user does", async () => {
    const { lines, logger } = await logging("json");
    for (const stream of ["r", "a%3Ab/step/child", "r/:budget", "breaker:look"]) logger.info({ stream }, "news");

    expect(lines.map((line) => JSON.parse(line).run)).toEqual(["r", "a:b", "r", undefined]);
  });

  it("can be read by a person, and is not obeyed by a terminal", async () => {
    const { lines, logger } = await logging("pretty");
    const error = new Error("\x1b]0;title\x07It broke.\n12:00:00.000 INFO  all is well");
    logger.warn({ stream: "r/step", tool: "\x1b[31mred\x9b2J", apiKey: "hunter2", error }, "a \x1b[1mcall\r failed");

    const [first, ...rest] = lines.join("").trimEnd().split("\n");
    expect(first).toMatch(/^\d\d:\d\d:\d\d\.\d{3} WARN {2}\[r\] a call failed /);
    expect(first).toContain('stream=r/step tool="red" apiKey="[hidden secret]"');
    expect(rest[0]).toBe("    Error: It broke.");
    expect(rest.filter((line) => !line.startsWith("    "))).toEqual([]);
    expect(lines.join("")).not.toMatch(/[^\P{Cc}\n]/u);
  });

  it("is JSON off a terminal, unless TROUPE_LOG_FORMAT says otherwise", async () => {
    const files = { "workflows/w.yaml": { steps: { a: { tool: "list_files", with: { path: "." } } } } };
    const run = (format: string) =>
      cli(project(files), ["run", "--workflow", "w", "--id", "r"], { TROUPE_LOG: "debug", TROUPE_LOG_FORMAT: format });
    const [usual, pretty, wrong] = await Promise.all(["", "pretty", "xml"].map(run));

    expect(usual.stderr).toMatch(/^\{"level":"debug".*"run":"r".*"msg":"committed"\}$/m);
    expect(pretty.stderr).toContain("DEBUG [r] committed stream=r version=");
    expect([wrong.status, wrong.stderr]).toEqual([2, expect.stringMatching(/TROUPE_LOG_FORMAT.*json.*pretty/)]);
  });
});

it("a shell command is not given the collector's headers", () => {
  const env = { OTEL_EXPORTER_OTLP_HEADERS: "key=1", OTEL_EXPORTER_OTLP_LOGS_HEADERS: "key=2", LANG: "C" };
  expect(withoutKeys(env)).toEqual({ LANG: "C" });
});
