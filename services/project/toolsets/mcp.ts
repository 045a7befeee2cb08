// An MCP server, as other tools' settings also write it.
import { z } from "zod";
import { Flag, lenient, Names, sparse } from "../fields.ts";
import { terms } from "./terms.ts";

const TYPES = ["stdio", "http", "streamable-http", "streamableHttp", "streamable_http"] as const;

/** YAML reads a port or `true` as something other than text. */
const Word: z.ZodType<string, string | number | boolean> = lenient(
  z.string().refine((text) => !text.includes("\0"), "must not hold a NUL character"),
  (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
  { also: [{ type: "number" }, { type: "boolean" }] },
);

const Address = z.string().regex(/^(https?:\/\/|\$\{)/i, "must start with http:// or https://");
const Type = z.enum(TYPES, "must be stdio or http. The older sse is not supported: try the server's /mcp address");

const Fields = z.strictObject({
  command: z.string().min(1).optional().describe("The program that is the server. No shell reads it."),
  args: z.array(Word).optional().describe("Its arguments."),
  env: z.record(z.string(), Word).optional().describe("Its environment, beside PATH, HOME and a few more."),
  cwd: z.string().optional().describe("Where it runs. The default is this folder."),
  url: Address.optional().describe("The address of a server that speaks streamable HTTP."),
  headers: z.record(z.string(), Word).optional().describe("Sent with every request to it."),
  type: Type.optional().describe("It follows from command or url."),
  ...terms,

  serverUrl: Address.optional().describe("The same as url."),
  httpUrl: Address.optional().describe("The same as url."),
  transport: Type.optional().describe("The same as type."),
  description: z.string().optional().describe("A note for yourself."),
  disabled: Flag.optional().describe("With true it is not started, and offers no tools."),
  autoApprove: Names.optional().describe("These tools need no approval, and the rest do."),
  alwaysAllow: Names.optional().describe("The same as autoApprove."),
});
type Fields = z.output<typeof Fields>;

export type McpServerSettings = Omit<Fields, "serverUrl" | "httpUrl" | "transport" | "autoApprove" | "alwaysAllow">;

export const McpServerSettings = sparse(Fields)
  .transform(inOwnWords)
  .check(({ value, issues }) => {
    const message = flawIn(value);
    if (message) issues.push({ code: "custom", message, input: value });
  });

function inOwnWords({ serverUrl, httpUrl, transport, autoApprove, alwaysAllow, ...own }: Fields): McpServerSettings {
  const settings = { ...own, url: own.url ?? serverUrl ?? httpUrl, type: own.type ?? transport };
  const trusted = autoApprove ?? alwaysAllow;
  if (!trusted) return settings;

  const waived = trusted.map((name) => [name, { approval: false, ...own.tools?.[name] }]);
  return { ...settings, approval: own.approval ?? true, tools: { ...own.tools, ...Object.fromEntries(waived) } };
}

function flawIn({ command, url, type, args, env, cwd, headers }: McpServerSettings): string | undefined {
  const isFilled = (value: object | string = ""): boolean => Object.keys(value).length > 0;

  if ((command === undefined) === (url === undefined)) return 'must have either "command" or "url"';
  if (type && (type === "stdio") !== (url === undefined)) return `must have "${url ? "command" : "url"}" for its type`;
  if (url && [args, env, cwd].some(isFilled)) return 'must not have "args", "env" or "cwd" with "url". Use "headers"';
  if (command && isFilled(headers)) return 'must not have "headers" with "command". Use "env"';
}
