import { AgentFile } from "../../services/project/agent-file.ts";
import { SettingsFile } from "../../services/project/settings/file.ts";
import { DEFAULT_CAP, DEFAULT_LIMITS } from "../../services/project/settings/settings.ts";
import { WorkflowFile } from "../../services/project/workflow-file.ts";
import { fieldTable, type Shape, shapeOf } from "./fields.ts";
import { contents, page } from "./markdown.ts";

/** These have so many keys that each gets a table. */
const SECTIONS = ["limits", "models", "providers", "sandbox", "mcpServers", "apis", "databases"];

export function settingsPage(): string {
  const { properties = {} } = shapeOf(SettingsFile);
  const rest = Object.entries(properties).filter(([key]) => !SECTIONS.includes(key));
  const defaults = { ...DEFAULT_LIMITS, cost: DEFAULT_CAP };

  for (const [key, limit] of Object.entries(properties.limits?.properties ?? {})) {
    limit.default = defaults[key as keyof typeof defaults];
  }

  return page(
    "Settings, agents and workflows",
    "The keys of the files in [your folder](../guides/agents.md#your-folder). `NAME` stands for a name that you " +
      "choose. A duration is text such as `30s`, `10m` or `1h30m`. See also [the environment](environment.md).",
    contents(["troupe.yaml", ...SECTIONS, "agents/NAME.yaml", "workflows/NAME.yaml"]),
    "## troupe.yaml",
    fieldTable({ properties: Object.fromEntries(rest) }),
    ...SECTIONS.flatMap((key) => sectionOf(key, properties[key] as Shape)),
    "## agents/NAME.yaml",
    fieldTable(shapeOf(AgentFile)),
    "## workflows/NAME.yaml",
    fieldTable(shapeOf(WorkflowFile)),
  );
}

function sectionOf(key: string, shape: Shape): (string | undefined)[] {
  const { additionalProperties: entry } = shape;
  return [`### ${key}`, shape.description, fieldTable(typeof entry === "object" ? entry : shape)];
}
