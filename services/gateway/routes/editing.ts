// A workflow may call any tool with any arguments, so only an admin writes one.
import { z } from "zod";
import { JsonObject } from "../../../events/json.ts";
import { LineFlaw, SavedWorkflow, WorkflowSource, WorkflowText } from "../../editing/workflow-files.ts";
import { catalogueOf } from "../../toolsets/catalogue.ts";
import { listingOn } from "../../toolsets/listing.ts";
import { type Route, route } from "../route.ts";

export const ToolList = z.object({
  tools: z.array(z.object({ name: z.string(), description: z.string(), input: JsonObject })),
  problems: z.array(z.string()).describe("Why each toolset that is not listed could not be."),
});
export type ToolList = z.infer<typeof ToolList>;

export const listTools: Route = route({
  name: "listTools",
  method: "GET",
  path: "/api/tools",
  summary: "Lists the tools. It asks the service of every toolset.",
  audience: "admin",
  answer: ToolList,

  async handle(_, { project, bus }) {
    const { tools, problems } = await catalogueOf(project, listingOn(bus));
    return { tools: tools.map(({ name, description, input }) => ({ name, description, input })), problems };
  },
});

export const getWorkflow: Route = route({
  name: "getWorkflow",
  method: "GET",
  path: "/api/workflows/{name}",
  summary: "Gives a workflow's file.",
  audience: "viewer",
  answer: WorkflowSource,
  handle: async ({ param }, { workflowFiles }) => workflowFiles.read(param),
});

export const saveWorkflow: Route = route({
  name: "saveWorkflow",
  method: "PUT",
  path: "/api/workflows/{name}",
  summary: "Writes a workflow's file, if it is sound, and loads it. Leave out `revision` for a new one.",
  audience: "admin",
  body: z.strictObject({ text: WorkflowText, revision: z.string().optional() }),
  answer: SavedWorkflow,

  async handle({ caller, param, body }, { workflowFiles, logger }) {
    const saved = await workflowFiles.save(param, body.text, body.revision);

    logger.info({ file: saved.file, from: caller.name }, "a workflow was saved");
    return saved;
  },
});

export const checkWorkflow: Route = route({
  name: "checkWorkflow",
  method: "POST",
  path: "/api/workflows/{name}/check",
  summary: "Says what is wrong with a workflow's text. Nothing is written.",
  audience: "admin",
  body: z.strictObject({ text: WorkflowText }),
  answer: z.array(LineFlaw),
  handle: async ({ param, body }, { workflowFiles }) => workflowFiles.check(param, body.text),
});
