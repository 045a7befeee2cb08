import type { Cluster } from "../../infra/cluster/port.ts";
import type { Views } from "../../infra/views/port.ts";
import type { Ports } from "../kernel/host.ts";
import type { Project } from "../project/project.ts";
import type { Projector } from "../projections/projector.ts";

export interface Parts extends Pick<Ports, "log" | "clock" | "logger" | "newId"> {
  project: Project;
  projector: Projector;
  views: Views;
  cluster: Cluster | undefined;
  drives: "all" | "own" | "none";
  /** Whether the folder still has a log that was migrated to a shared one. */
  hasOldLog(): boolean;
  /** Resolves once neither a view nor the search index holds anything of erased trees. */
  scourCopies(): Promise<void>;
}
