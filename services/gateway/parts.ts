import type { Keyring } from "../access/keyring.ts";
import type { Warden } from "../access/warden.ts";
import type { Analytics } from "../analytics/analytics.ts";
import type { Courier } from "../cluster/courier.ts";
import type { VitalParts } from "../doctor/vitals.ts";
import type { WorkflowFiles } from "../editing/workflow-files.ts";
import type { Scrub } from "../kernel/plain.ts";
import type { Bases } from "../knowledge/bases.ts";
import type { Logbook } from "../logging/logbook.ts";
import type { Project } from "../project/project.ts";
import type { Follower } from "../runs/follower.ts";
import type { Runs } from "../runs/runs.ts";
import type { Hub, HubParts } from "./feed/hub.ts";

/** What the routes work with. */
export interface Parts extends HubParts, VitalParts {
  project: Project;
  scrub: Scrub;
  /** Only in a cluster. */
  courier: Courier | undefined;
  runs: Runs;
  follower: Follower;
  bases: Bases;
  analytics: Analytics;
  keyring: Keyring;
  warden: Warden;
  hub: Hub;
  workflowFiles: WorkflowFiles;
  logbook: Logbook;
  /** Where the built dashboard is. */
  pageDir: string;
  metrics(): Promise<{ contentType: string; text: string }>;
}
