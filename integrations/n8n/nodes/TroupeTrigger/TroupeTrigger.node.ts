import {
  type INodeExecutionData,
  type INodeType,
  type INodeTypeDescription,
  type IPollFunctions,
  NodeConnectionTypes,
} from "n8n-workflow";
import { filterOf } from "./filter.ts";
import { latest, takeNews } from "./polling.ts";

export class TroupeTrigger implements INodeType {
  description: INodeTypeDescription = {
    displayName: "Troupe Trigger",
    name: "troupeTrigger",
    icon: { light: "file:../../icons/troupe.svg", dark: "file:../../icons/troupe.dark.svg" },
    group: ["trigger"],
    version: 1,
    subtitle: '={{ $parameter["event"] === "other" ? $parameter["types"] : $parameter["event"] }}',
    description: "Starts the workflow when something happens in Troupe",
    defaults: { name: "Troupe Trigger" },
    polling: true,
    inputs: [],
    outputs: [NodeConnectionTypes.Main],
    credentials: [{ name: "troupeApi", required: true }],
    properties: [
      {
        displayName: "Event",
        name: "event",
        type: "options",
        noDataExpression: true,
        default: "approval.requested",
        options: [
          {
            name: "Approval Requested",
            value: "approval.requested",
            description: "A call or a step waits for a person",
          },
          { name: "Other Event", value: "other", description: "Any types of event that you name" },
          { name: "Question Asked", value: "question.asked", description: "A run waits for a reply" },
          { name: "Run Completed", value: "completed" },
          { name: "Run Ended", value: "ended", description: "It completed, failed, or was rejected or cancelled" },
          { name: "Run Failed", value: "failed", description: "It failed, or its plan was rejected" },
        ],
      },
      {
        displayName: "Types",
        name: "types",
        type: "string",
        required: true,
        default: "",
        placeholder: "e.g. outcome.unknown,*.failed",
        description: "With commas between them. Each may have one *.",
        displayOptions: { show: { event: ["other"] } },
      },
      {
        displayName: "Run ID",
        name: "run",
        type: "string",
        default: "",
        description: "Only this run, which need not have started, and its children. Leave it empty for all runs.",
      },
    ],
  };

  async poll(this: IPollFunctions): Promise<INodeExecutionData[][] | null> {
    const read = this.getMode() === "manual" ? latest : takeNews;
    const events = await read(this, filterOf(this));

    return events.length > 0 ? [events.map((json) => ({ json }))] : null;
  }
}
