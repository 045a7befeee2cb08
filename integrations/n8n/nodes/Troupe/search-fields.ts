import type { INodeProperties } from "n8n-workflow";

export const searchFields: INodeProperties[] = [
  {
    displayName: "Operation",
    name: "operation",
    type: "options",
    noDataExpression: true,
    default: "search",
    displayOptions: { show: { resource: ["knowledge"] } },
    options: [
      { name: "Search", value: "search", action: "Search a knowledge base", description: "Find passages, best first" },
    ],
  },
  {
    displayName: "Knowledge Base Name or ID",
    name: "base",
    type: "options",
    typeOptions: { loadOptionsMethod: "getBases" },
    required: true,
    default: "",
    description:
      'Choose from the list, or specify an ID using an <a href="https://docs.n8n.io/code/expressions/">expression</a>',
    displayOptions: { show: { operation: ["search"] } },
  },
  {
    displayName: "Query",
    name: "query",
    type: "string",
    required: true,
    default: "",
    displayOptions: { show: { operation: ["search"] } },
  },
  {
    displayName: "Limit",
    name: "limit",
    type: "number",
    typeOptions: { minValue: 1, maxValue: 1000 },
    default: 50,
    description: "Max number of results to return",
    displayOptions: { show: { operation: ["search"] } },
  },
  {
    displayName: "Filters",
    name: "filters",
    type: "collection",
    placeholder: "Add filter",
    default: {},
    displayOptions: { show: { operation: ["search"] } },
    options: [
      {
        displayName: "Labels",
        name: "labels",
        type: "json",
        default: "{}",
        description: "Only documents that have all of these",
      },
      {
        displayName: "Source Prefix",
        name: "prefix",
        type: "string",
        default: "",
        description: "Only sources that begin so",
      },
    ],
  },
];
