import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { fitted, readJson, readOutput } from "../../services/cli/json-argument.ts";
import { cli, launch } from "../support/cli.ts";
import { folder, project } from "../support/folder.ts";

const ORDER = { order: "09", cents: 900, link: "https://a.test/*é*/" };
const Order = z.strictObject({
  order: z.string(),
  cents: z.int(),
  link: z.string(),
  tip: z.union([z.number(), z.null()]).optional(),
});

const JSON_TEXT = JSON.stringify(ORDER, null, "\t");
const YAML_TEXT = `# Mine\norder: "09"\ncents: "900"\nlink: ${ORDER.link}\n`;

const saved = (name: string, content: string | Buffer) => `@${join(folder({ [name]: content }), name)}`;
const read = async (given: string) => fitted(await readJson(given, "--input"), () => Order);

describe("a JSON argument", () => {
  it.each([
    ["a.json", JSON_TEXT],
    ["a.JSON", `\ufeff${JSON_TEXT.replaceAll("\n", "\r\n")}`],
    ["a.json", Buffer.from(`\ufeff${JSON_TEXT}`, "utf16le")],
    ["a.txt", `// It's mine\n${JSON_TEXT.replace("900,", '"900", /* "a"\n */').replace("\n}", ", // last\n}")}`],
    ["a.yml", YAML_TEXT],
  ])("gives the same value from %s, however it was saved (%#)", async (name, content) => {
    expect(await read(saved(name, content))).toEqual(ORDER);
  });

  it.each([
    ["a.json", '{\n"cents": 1\n"order": "9"}', "a.json:3: not valid JSON: "],
    ["a.json", '{\n"cents": 1 "order":"9"}', "a.json:2: not valid JSON: a comma is missing."],
    ["a.json", '{\n"order": None}', "a.json:2: not valid JSON: all but numbers"],
    ["a.json", '{"order": "1",\n"order": "2"}', 'a.json:2: not valid JSON: the key "order" is given twice.'],
    ["a.json", '{\n"order": “9”}', "a.json:2: these are curly quotes"],
    ["a.json", " \n", "a.json: it is empty."],
    ["a.yaml", YAML_TEXT.replace("cents", "cent"), 'a.yaml:3: unknown key "cent". Did you mean "cents"?'],
    ["a.yaml", YAML_TEXT.replace('"09"', "09"), 'a.yaml:2: "order": expected string, received number. Put quotes'],
    ["a.yaml", `${YAML_TEXT}tip: n/a`, 'a.yaml:5: "tip": expected number or null, received string.'],
    ["a.yaml", `${YAML_TEXT}tip: .inf`, 'a.yaml:5: "tip" must be a finite number.'],
  ])("is refused by line from %s that holds %j", async (name, content, message) => {
    await expect(read(saved(name, content))).rejects.toThrow(message);
  });

  it.each([
    ["order.json", "To read it from that file, write @order.json"],
    ["@absent.json", "absent.json: there is no such file."],
    ["@", "Put the file's name right after the @"],
  ])("is refused as %j", async (given, message) => {
    await expect(read(given)).rejects.toThrow(message);
  });

  it("keeps escapes, however many, and what looks like a comment after one", async () => {
    const text = `\\" // ${"\n".repeat(7_000_000)}\\`;
    const { value } = await readJson(saved("a.json", `${JSON.stringify([text])} // mine`), "--input");

    expect((value as string[])[0] === text).toBe(true);
  });

  it("may be plain text where it is a tool's output", async () => {
    expect(await readOutput(saved("a.txt", "Paid: yes\r\nThanks\r\n"))).toBe("Paid: yes\nThanks");
    expect(await readOutput(saved("a.yaml", "paid: 10"))).toEqual({ paid: 10 });
    expect(await readOutput('"@ana paid"')).toBe("@ana paid");
  });
});

describe("the command line", () => {
  const FILES = {
    "in.yaml": YAML_TEXT,
    "call.yaml": 'order: "09"\ncents: "900"',
    "workflows/w.yaml": `input: { order: string, cents: integer, link: string }\nsteps: { a: { sleep: 1ms } }\noutput: "{{ input }}"`,
    "workflows/ask.yaml": `steps: { a: { approval: Pay?, with: { order: "1", cents: 1 } } }\noutput: "{{ steps.a.output }}"`,
    "plugins/pay.js": `import { defineTool, z } from "troupe";
      const input = z.object({ order: z.string(), cents: z.int() });
      export default defineTool({ name: "pay", description: "Pay", input, approval: true, run: (given) => given });`,
  };

  it.each(["@in.yaml", JSON.stringify({ ...ORDER, cents: "900" })])("takes --input %s", async (input) => {
    expect((await cli(project(FILES), ["run", "--workflow", "w", "--input", input])).json()).toEqual(ORDER);
  });

  it("takes --input from a pipe, as PowerShell writes it", async () => {
    const { child, ended } = launch(project(FILES), ["run", "--workflow", "w", "--input", "-"], {}, "pipe");
    child.stdin?.end(Buffer.from(`\ufeff${YAML_TEXT.replaceAll("\n", "\r\n")}`, "utf16le"));

    expect((await ended).json()).toEqual(ORDER);
  });

  it("reads a command's data, and the input that it carries", async () => {
    const start = { workflow: "w", maxCost: "2", input: { ...ORDER, cents: "900" } };
    const dir = project({ ...FILES, "start.json": start });

    expect(await cli(dir, ["send", "workflow.start", "r", "@start.json"])).toMatchObject({ status: 0 });
    expect((await cli(dir, ["show", "r", "--json"])).json().output).toEqual(ORDER);
  });

  it("reads a tool's input, and an edit of it, by the tool's schema", async () => {
    const dir = project({ ...FILES, "edit.yaml": 'cents: "450"' });
    const asked = await cli(dir, ["tools", "call", "pay", "@call.yaml", "--id", "r", "--json"]);

    expect(asked.json().waiting).toMatchObject([{ input: { order: "09", cents: 900 } }]);
    expect((await cli(dir, ["approve", "r", "--edit", "@edit.yaml"])).json()).toEqual({ order: "09", cents: 450 });
  });

  it("reads an edit of an approval step by the values that it shows", async () => {
    const dir = project(FILES);
    await cli(dir, ["run", "--workflow", "ask", "--id", "r"]);

    expect((await cli(dir, ["approve", "r", "--edit", "@call.yaml"])).json()).toEqual({ order: "09", cents: 900 });
  });
});
