import type { Clock } from "../../../infra/clock/port.ts";
import { shownAddress } from "../../../infra/servers/address.ts";
import { inTime } from "../../doctor/deadline.ts";
import { type Finding, ok, problemFrom } from "../../doctor/finding.ts";
import type { Scrub } from "../../kernel/plain.ts";
import { createLogger } from "../../logging/logger.ts";
import { Meter } from "../../metrics/meter.ts";
import type { Project } from "../../project/project.ts";
import { openWorld, type World } from "../adapters.ts";
import type { Base } from "../base.ts";
import { Reloader } from "../reloader.ts";
import { checkBusFiles } from "../secrets.ts";
import { shareOf } from "../share.ts";

/** The base hosts nothing. If the bus cannot be reached it has no cluster, and the other checks go on without. */
export async function examineBus(
  project: Project,
  scrub: Scrub,
  clock: Clock,
): Promise<{ base: Base; findings: Finding[] }> {
  const { dir, settings } = project;
  const url = settings.env.TROUPE_BUS;
  const logger = await createLogger({ level: "silent", scrub });

  const open = (bus: string | undefined): Promise<World> =>
    openWorld(
      dir,
      { ...settings, env: { ...settings.env, TROUPE_BUS: bus } },
      { logger, scrub, plugins: project.adapters.all },
      {},
    );
  const baseOn = (world: World): Base => {
    const reloader = new Reloader(new Map(), { project, clock, logger, load: async () => project });
    return {
      ...world,
      project,
      reloader,
      logger,
      scrub,
      drives: "none",
      share: shareOf([], project),
      rank: "host",
      courier: undefined,
      meter: new Meter({ ...world, project, logger, scrub }),
    };
  };

  if (!url) return { base: baseOn(await open(undefined)), findings: [ok("bus", "In process.")] };

  const server = `NATS at ${shownAddress(url)}`;
  try {
    const world = await inTime(clock, server, () => open(url));
    return { base: baseOn(world), findings: [ok("bus", `${server}, with JetStream.`), ...credentialsOf(project)] };
  } catch (error) {
    const finding = problemFrom("bus", error, "Check TROUPE_BUS, and that its server is running.");
    return { base: baseOn(await open(undefined)), findings: [finding] };
  }
}

/** Only a host of tools is refused for this. */
function credentialsOf({ dir, settings }: Project): Finding[] {
  try {
    checkBusFiles(dir, settings);
    return [];
  } catch (error) {
    return [{ ...problemFrom("bus", error, "Move the file out of the folder."), status: "warning" }];
  }
}
