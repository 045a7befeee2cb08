// The Tool Generator is an agent with one tool, which tries a plugin out and, once a person agrees, installs it.
import { z } from "zod";

export const GENERATOR = "tool-generator";
export const INSTALL_TOOL = "install_plugin";

/** The bus subject on which the workspace's host lists the tools in its plugins. */
export const PLUGIN_TOOLS = "plugins:tools";

const Source = z.string().regex(/\S/, "must not be empty").max(50_000);

export const Proposal = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z][a-z0-9-]{0,39}$/, "must be up to 40 small letters, digits and -")
    .describe("The plugin becomes plugins/NAME.ts, and its test plugins/NAME.test.ts."),
  code: Source.describe("The whole plugin."),
  test: Source.describe("The whole test."),
  hosts: z
    .array(z.string().regex(/^[\w.*-]{1,253}$/, "must be a host's name"))
    .max(20)
    .describe("Every host that the plugin contacts."),
});
export type Proposal = z.infer<typeof Proposal>;

export const Installation = z.object({ file: z.string(), tools: z.array(z.string()) });
export type Installation = z.infer<typeof Installation>;
