// Opens the toolsets whose tools follow from the settings and local files. None connects before its first call.
import type { Flaw } from "../../../commands/validation.ts";
import { messageOf } from "../../../events/failure.ts";
import type { Clock } from "../../../infra/clock/port.ts";
import type { Surroundings } from "../../../infra/toolsets/port.ts";
import { below } from "../../project/flaws.ts";
import type { Project } from "../../project/project.ts";
import { blameSettings } from "../../project/settings/settings.ts";
import { pathOfToolset, type ToolsetSettings } from "../../project/toolsets/settings.ts";
import { idleTerms } from "../../toolsets/members.ts";
import { openToolset } from "./open.ts";

const ADDRESS = /^[\w+]+:\/\//;

/** One line for each flaw, with its place. */
export async function toolsetFlaws({ dir, settings }: Project, clock: Clock): Promise<string[]> {
  const flaws: Flaw[] = [];

  for (const [name, toolset] of settings.toolsets) {
    const local = localPartOf(toolset);
    if (!local || JSON.stringify(local).includes("${")) continue;

    const found = await flawsIn(local, { dir, clock, warn() {} });
    flaws.push(
      ...below(
        pathOfToolset(name),
        found.map(({ path, message }) => ({ path, message: `${name}: ${message}` })),
      ),
    );
  }

  return flaws.flatMap((flaw) => blameSettings(dir, settings.env, flaw)?.message ?? []);
}

/** Only the host that serves it need have its variables, so it is opened with no credentials, and any address. */
function localPartOf({ kind, fields }: ToolsetSettings): ToolsetSettings | undefined {
  if (kind === "mcp") return undefined;
  if (kind === "db") return ADDRESS.test(fields.url) ? undefined : { kind, fields };
  if (/^https?:/i.test(fields.openapi ?? "")) return undefined;

  const { auth: _auth, headers: _headers, query: _query, metadata: _metadata, allow: _allow, ...rest } = fields;
  return { kind, fields: { ...rest, url: fields.grpc ? "unused.invalid" : "https://unused.invalid" } };
}

async function flawsIn(settings: ToolsetSettings, around: Surroundings): Promise<Flaw[]> {
  try {
    const toolset = await openToolset(settings, around);
    return idleTerms(await toolset.members().finally(() => toolset.close()), settings.fields);
  } catch (error) {
    return [{ path: [], message: messageOf(error).replaceAll("\n", " ") }];
  }
}
