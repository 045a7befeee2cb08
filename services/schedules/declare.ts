import { actorStream, addresseeOf } from "../../events/address.ts";
import { type Clock, sleep } from "../../infra/clock/port.ts";
import { backoff } from "../kernel/host.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { Logger } from "../logging/logger.ts";
import type { Project } from "../project/project.ts";
import { ACTORS } from "../projections/actors.ts";
import type { Projector } from "../projections/projector.ts";

interface Parts {
  project: Project;
  kernel: Kernel;
  projector: Projector;
  clock: Clock;
  logger: Logger;
}

/** Brings the schedules in the log into line with a starting host's folder. The host that starts last decides. */
export async function declareSchedules(parts: Parts): Promise<void> {
  const { kernel, clock, logger } = parts;

  for (let failures = 0; !kernel.isClosing; failures++) {
    try {
      return await declare(parts);
    } catch (error) {
      if (kernel.isClosing) return;

      logger.warn({ error }, "the schedules could not be declared yet");
      await sleep(clock, backoff(failures));
    }
  }
}

async function declare({ project, kernel, projector }: Parts): Promise<void> {
  const { workflows, settings } = project;
  const sound = new Map(workflows.all.map(({ name, schedule }) => [name, schedule]));

  await projector.keepUp();
  const armed = await projector.select(ACTORS, {
    where: { kind: "schedule", wake: { atMost: Number.MAX_SAFE_INTEGER } },
  });

  // A file that is broken, or a host in the wrong folder, says nothing about what should run.
  const isKnown = (name: string): boolean => sound.has(name) || (settings.isProject && !workflows.has(name));
  const scheduled = [...sound].filter(([, schedule]) => schedule).map(([name]) => name);
  const names = new Set([...scheduled, ...armed.map(({ id }) => addresseeOf(id)).filter(isKnown)]);

  await Promise.all(
    [...names].map((workflow) =>
      kernel.receive({
        type: "command",
        kind: "schedule",
        stream: actorStream("schedule", workflow),
        command: { type: "schedule.declare", data: { workflow, schedule: sound.get(workflow) } },
      }),
    ),
  );
}
