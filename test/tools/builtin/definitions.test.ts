import { expect, test } from "vitest";
import { z } from "zod";
import { workspace } from "./workspace.ts";

test("each tool says whether it may be repeated", () => {
  const repeats = workspace().tools.map((tool) => [
    tool.name,
    tool.readOnly ? "read-only" : tool.idempotent ? "idempotent" : tool.repeat,
  ]);

  expect(Object.fromEntries(repeats)).toEqual({
    read_file: "read-only",
    list_files: "read-only",
    search_files: "read-only",
    write_file: "idempotent",
    edit_file: "idempotent",
    shell: "never",
  });
});

test("every input is strict, and every field is described to the model", () => {
  for (const tool of workspace().tools) {
    const schema = z.toJSONSchema(tool.input);

    expect(schema.additionalProperties).toBe(false);
    for (const field of Object.values(schema.properties ?? {})) expect(field).toHaveProperty("description");
  }
});
