import {
  type IExecuteFunctions,
  type INodeExecutionData,
  type INodeType,
  type INodeTypeDescription,
  NodeConnectionTypes,
  NodeOperationError,
} from "n8n-workflow";
import { GatewayError } from "../../gateway/request.ts";
import { getAgents, getBases, getWorkflows } from "./choices.ts";
import { Item } from "./item.ts";
import { perform } from "./operations.ts";
import { runFields } from "./run-fields.ts";
import { searchFields } from "./search-fields.ts";

export class Troupe implements INodeType {
  description: INodeTypeDescription = {
    displayName: "Troupe",
    name: "troupe",
    icon: { light: "file:../../icons/troupe.svg", dark: "file:../../icons/troupe.dark.svg" },
    group: ["transform"],
    version: 1,
    subtitle: '={{ $parameter["operation"] + ": " + $parameter["resource"] }}',
    description: "Start, follow and answer Troupe's runs, and search its knowledge bases",
    defaults: { name: "Troupe" },
    usableAsTool: true,
    inputs: [NodeConnectionTypes.Main],
    outputs: [NodeConnectionTypes.Main],
    credentials: [{ name: "troupeApi", required: true }],
    properties: [
      {
        displayName: "Resource",
        name: "resource",
        type: "options",
        noDataExpression: true,
        default: "run",
        options: [
          { name: "Knowledge Base", value: "knowledge" },
          { name: "Run", value: "run" },
        ],
      },
      ...runFields,
      ...searchFields,
    ],
  };

  methods = { loadOptions: { getAgents, getBases, getWorkflows } };

  async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
    const output: INodeExecutionData[] = [];

    for (const index of this.getInputData().keys()) {
      try {
        const results = await perform(new Item(this, index));
        output.push(...results.map((json) => ({ json, pairedItem: { item: index } })));
      } catch (thrown) {
        const error = thrown instanceof GatewayError ? thrown : new NodeOperationError(this.getNode(), thrown as Error);
        error.context.itemIndex = index;

        if (!this.continueOnFail()) throw error;
        output.push({ json: { error: error.message }, pairedItem: { item: index } });
      }
    }

    return [output];
  }
}
