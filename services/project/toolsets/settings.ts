// The services that a project's settings turn into tools.
import { z } from "zod";
import { Problem } from "../../../commands/problem.ts";
import { type Json, mapLeaves } from "../../../events/json.ts";
import { ApiSettings } from "./apis.ts";
import { DatabaseSettings } from "./databases.ts";
import { McpServerSettings } from "./mcp.ts";

const REFERENCE = /\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}/g;
/** What is put in these is a credential, whatever its variable is called. */
export const SECRET_KEYS = ["headers", "env", "auth", "query", "metadata"];
const NEVER_SECRET = ["PATH", "HOME", "USER", "LANG", "TMPDIR"];

const SETTINGS_KEYS: Record<string, string> = { mcp: "mcpServers", api: "apis", db: "databases" };

const Name = z.string().regex(/^[\w-]{1,40}$/, "must be 1 to 40 letters, digits, - or _");

export const toolsetFields = {
  mcpServers: z.record(Name, McpServerSettings).optional().describe("MCP servers. Agents name one as mcp:NAME."),
  apis: z
    .record(Name, ApiSettings)
    .optional()
    .describe("REST, GraphQL, gRPC and the web. Agents name one as api:NAME."),
  databases: z.record(Name, DatabaseSettings).optional().describe("SQL and MongoDB. Agents name one as db:NAME."),
};

type Fields = z.output<z.ZodObject<typeof toolsetFields>>;

export type ToolsetSettings =
  | { kind: "mcp"; fields: McpServerSettings }
  | { kind: "api"; fields: ApiSettings }
  | { kind: "db"; fields: DatabaseSettings };

/** By the name that agents know each by. A later file replaces a whole entry. */
export function toolsetsIn(files: Fields[]): Map<string, ToolsetSettings> {
  const entries = files.flatMap(({ mcpServers = {}, apis = {}, databases = {} }) =>
    Object.entries({ mcp: mcpServers, api: apis, db: databases }).flatMap(([kind, sets]) =>
      Object.entries(sets).map(([name, fields]) => [`${kind}:${name}`, { kind, fields } as ToolsetSettings] as const),
    ),
  );
  return new Map(entries);
}

/** Where in the settings a toolset is, such as `api:shop`. */
export function pathOfToolset(toolset: string): [key: string, name: string] {
  const [kind = "", name = ""] = toolset.split(":");
  return [SETTINGS_KEYS[kind] ?? kind, name];
}

/** With each `${NAME}` replaced. Only the host that serves it does this, so only that host needs the values. */
export function expanded<Settings>(settings: Settings, env: Readonly<NodeJS.ProcessEnv>): Settings {
  const valueFor = (_whole: string, name: string, otherwise: string | undefined): string => {
    const value = env[name]?.trim() || otherwise;
    if (value !== undefined) return value;

    throw new Problem("invalid", `it needs ${name}. Set that in the environment, or in the .env beside troupe.yaml`);
  };

  const expand = (leaf: Json): Json => (typeof leaf === "string" ? leaf.replace(REFERENCE, valueFor) : leaf);
  return mapLeaves(settings as Json, expand) as Settings;
}

/** The variables that it names. With `onlySecret`, just those that stand where a credential would. */
export function variablesIn(value: unknown, onlySecret: boolean): string[] {
  if (typeof value === "string") {
    const names = onlySecret ? [] : [...value.matchAll(REFERENCE)].map(([, name = ""]) => name);
    return names.filter((name) => !NEVER_SECRET.includes(name));
  }
  if (typeof value !== "object" || value === null) return [];

  return Object.entries(value).flatMap(([key, part]) => variablesIn(part, onlySecret && !SECRET_KEYS.includes(key)));
}
