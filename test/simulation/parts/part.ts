import type { Client } from "../client.ts";

/** One thing that users do, with what must come of it. */
export interface Part {
  name: string;
  /** How often it is drawn, against the others. Long parts are drawn less. */
  weight: number;
  /** What it adds to the project. */
  files?: Record<string, object>;
  /** It goes on through the storm, and must end in the calm. It rejects on a wrong answer. */
  play(client: Client): Promise<unknown>;
  /** Once all is at rest. */
  check?(client: Client): unknown;
}

/** A step that calls a tool. */
export const call = (tool: string, label: string, ...needs: string[]) => ({ tool, needs, with: { label } });

/** Each workflow is run once, under its own name. */
export const workflow = (name: string, more: object = {}) => ({
  type: "workflow.start",
  to: name,
  data: { workflow: name, ...more },
});
