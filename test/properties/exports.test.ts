import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Problem } from "../../commands/problem.ts";
import { historyIn } from "../../services/history/file.ts";
import { linesIn } from "../../services/history/lines.ts";
import { recorded } from "../history/stage.ts";
import { project } from "../support/folder.ts";
import { altered, anywhere, cases, json, orProblem } from "../support/property.ts";
import { collect, history, open } from "../support/troupe.ts";

async function exported() {
  const system = await recorded("workflow", { "prompts/clerk.md": "Be careful, café. ".repeat(150) });
  return { ...system, lines: [...(await system.troupe.recording("r")).export()] };
}

function chunksOf(bytes: Buffer, size: number) {
  const length = Math.ceil(bytes.length / size);
  return Readable.from(Array.from({ length }, (_, at) => bytes.subarray(at * size, (at + 1) * size)));
}

describe("an export", () => {
  it("is read back as it was written, whatever the run held, in any encoding and any chunks", async () => {
    const { troupe } = await open(
      project({ "workflows/w.yaml": { steps: { a: { sleep: "1s", if: false } }, output: "{{ input }}" } }),
    );
    const saving = fc.record({
      encoding: fc.constantFrom("utf8" as const, "utf16le" as const),
      end: fc.constantFrom("\n", "\r\n"),
      size: fc.integer({ min: 16, max: 999 }),
    });

    const property = fc.asyncProperty(json, fc.nat(3000), saving, async (value, padding, { encoding, end, size }) => {
      const run = await troupe.start({ workflow: "w", input: { value, padding: "é".repeat(padding) } });
      const { id } = await run.result();
      const lines = [...(await troupe.recording(id)).export()];

      const bytes = Buffer.from(`\ufeff${lines.join(end)}${end}`, encoding);
      const read = await troupe.readRecording(linesIn(chunksOf(bytes, size), "r.jsonl"));
      expect([...read.export()].map((line) => JSON.parse(line))).toEqual(lines.map((line) => JSON.parse(line)));
    });
    await fc.assert(property, cases(6));
  });

  it("is refused with a line's number if it is cut anywhere, or lacks or repeats a commit", async () => {
    const { lines } = await exported();
    const bytes = Buffer.from(lines.join("\n"));
    const commits = lines.flatMap((line, at) => (line.startsWith('{"commit":') ? at : []));

    const spoiled = fc.oneof(
      anywhere.map((cut) => bytes.subarray(0, cut % bytes.length)),
      fc
        .tuple(fc.constantFrom(...commits), fc.constantFrom(0, 2))
        .map(([place, times]) =>
          Buffer.from(lines.flatMap((line, at) => Array(at === place ? times : 1).fill(line)).join("\n")),
        ),
    );

    const property = fc.asyncProperty(spoiled, async (file) => {
      await expect(historyIn("r.jsonl", linesIn(chunksOf(file, 4096), "r.jsonl"))).rejects.toThrow(/^r\.jsonl:\d+: /);
    });
    await fc.assert(property, cases(30));
  });

  it("with any one value changed is refused whole, or else leaves a log that can still be read", async () => {
    const { troupe, log, lines } = await exported();
    const redacted = [...(await troupe.recording("r")).export({ redact: true })];
    const whole = fc.constantFrom(...[lines, redacted].map((all) => all.map((line) => JSON.parse(line))));
    let count = 0;

    const property = fc.asyncProperty(altered(whole), async (changed) => {
      const id = `copy-${count++}`;
      const text = changed.map((line: unknown) => JSON.stringify(line));
      const run = await orProblem(async () => troupe.import(await troupe.readRecording(text), { id }));

      if (run instanceof Problem) return void expect(await log.read(id, 0), run.message).toEqual([]);

      expect((await run.summary()).id).toBe(id);
      expect(await history(run)).not.toEqual([]);
      expect(await troupe.runs({ limit: 1 })).toHaveLength(1);
      await troupe.readRecording((await troupe.recording(id)).export());
    });
    await fc.assert(property, cases(20));

    await troupe.rebuild();
    expect(await collect(troupe.events({ until: "now" }))).not.toEqual([]);
  });
});
