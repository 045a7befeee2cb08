import type { INodeProperties } from "n8n-workflow";

export const startFields: INodeProperties[] = [
  {
    displayName: "Kind",
    name: "kind",
    type: "options",
    noDataExpression: true,
    default: "agent",
    options: [
      { name: "Agent", value: "agent", description: "Give one of the project's agents a task" },
      { name: "Conversation", value: "conversation", description: "It pauses after each answer, for your reply" },
      { name: "Goal", value: "goal", description: "Troupe plans the work, and carries it out" },
      { name: "Workflow", value: "workflow", description: "Run one of the project's workflows" },
    ],
    displayOptions: { show: { operation: ["start"] } },
  },
  {
    displayName: "Agent Name or ID",
    name: "agent",
    type: "options",
    typeOptions: { loadOptionsMethod: "getAgents" },
    required: true,
    default: "",
    description:
      'Choose from the list, or specify an ID using an <a href="https://docs.n8n.io/code/expressions/">expression</a>',
    displayOptions: { show: { operation: ["start"], kind: ["agent"] } },
  },
  {
    displayName: "Task",
    name: "task",
    type: "string",
    typeOptions: { rows: 4 },
    required: true,
    default: "",
    displayOptions: { show: { operation: ["start"], kind: ["agent"] } },
  },
  {
    displayName: "Message",
    name: "message",
    type: "string",
    typeOptions: { rows: 4 },
    required: true,
    default: "",
    displayOptions: { show: { operation: ["start"], kind: ["conversation"] } },
  },
  {
    displayName: "Agent Name or ID",
    name: "partner",
    type: "options",
    typeOptions: { loadOptionsMethod: "getAgents" },
    default: "",
    description:
      'Leave it empty for the built-in Coder. Choose from the list, or specify an ID using an <a href="https://docs.n8n.io/code/expressions/">expression</a>.',
    displayOptions: { show: { operation: ["start"], kind: ["conversation"] } },
  },
  {
    displayName: "Goal",
    name: "goal",
    type: "string",
    typeOptions: { rows: 4 },
    required: true,
    default: "",
    displayOptions: { show: { operation: ["start"], kind: ["goal"] } },
  },
  {
    displayName: "Workflow Name or ID",
    name: "workflow",
    type: "options",
    typeOptions: { loadOptionsMethod: "getWorkflows" },
    required: true,
    default: "",
    description:
      'Choose from the list, or specify an ID using an <a href="https://docs.n8n.io/code/expressions/">expression</a>',
    displayOptions: { show: { operation: ["start"], kind: ["workflow"] } },
  },
  {
    displayName: "Input",
    name: "input",
    type: "json",
    default: "{}",
    displayOptions: { show: { operation: ["start"], kind: ["workflow"] } },
  },
];

export const startOptions: INodeProperties = {
  displayName: "Options",
  name: "options",
  type: "collection",
  placeholder: "Add option",
  default: {},
  displayOptions: { show: { operation: ["start"] } },
  options: [
    {
      displayName: "Cost Cap",
      name: "maxCost",
      type: "number",
      typeOptions: { minValue: 0 },
      default: 5,
      description: "Dollars, for the run and all its children",
    },
    {
      displayName: "Model",
      name: "model",
      type: "string",
      default: "",
      description: "PROVIDER/MODEL, or several with commas, in place of the project's own",
    },
    {
      displayName: "Run ID",
      name: "runId",
      type: "string",
      default: "",
      placeholder: "e.g. ticket-812",
      description: "If a run has this ID and the same input, the node gives that run and starts no other",
    },
    { displayName: "Subject", name: "subject", type: "string", default: "", description: "Whose data the run holds" },
  ],
};
