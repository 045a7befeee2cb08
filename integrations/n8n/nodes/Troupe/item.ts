import { createHash } from "node:crypto";
import { type IDataObject, type IExecuteFunctions, jsonParse, NodeOperationError } from "n8n-workflow";

/** One input item, with the node's parameters as they come out for it. */
export class Item {
  readonly context: IExecuteFunctions;
  readonly #index: number;

  constructor(context: IExecuteFunctions, index: number) {
    this.context = context;
    this.#index = index;
  }

  /** n8n registers the copy of a node that an AI agent calls under this suffix. */
  get isToolCall(): boolean {
    return this.context.getNode().type.endsWith("Tool");
  }

  value<Value>(name: string, fallback: Value): Value {
    return (this.context.getNodeParameter(name, this.#index, fallback) ?? fallback) as Value;
  }

  /** Undefined if it is empty. An expression may have given a number or an object. */
  optionalText(name: string): string | undefined {
    const value = this.value<unknown>(name, "");
    return (typeof value === "object" ? JSON.stringify(value) : String(value)) || undefined;
  }

  text(name: string, label: string): string {
    return this.optionalText(name) ?? this.refuse(`"${label}" is empty. Fill it in, or check its expression.`);
  }

  json(name: string, label: string): IDataObject | undefined {
    const text = this.optionalText(name);
    return text === undefined ? undefined : jsonParse(text, { errorMessage: `"${label}" must be JSON.` });
  }

  /** The same for each try of "Retry On Fail", and different for any other command. */
  idFor(command: object): string {
    const { context } = this;
    const { id: node, retryOnFail } = context.getNode();
    const { $runIndex } = context.getWorkflowDataProxy(this.#index);

    // n8n may count each try of a tool as another run of it, so there the command must tell calls apart.
    const turn = this.isToolCall ? [command, retryOnFail ? null : $runIndex] : $runIndex;
    const place = [context.getInstanceId(), context.getWorkflow().id, node, turn, this.#index];
    const digest = createHash("sha256").update(JSON.stringify(place)).digest("hex");

    return `n8n-${context.getExecutionId()}-${digest.slice(0, 16)}`;
  }

  refuse(message: string): never {
    throw new NodeOperationError(this.context.getNode(), message, { itemIndex: this.#index });
  }
}
