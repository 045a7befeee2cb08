import type { INodeProperties } from "n8n-workflow";
import { startFields, startOptions } from "./start-fields.ts";

const COMMANDS = ["approve", "cancel", "deny", "reply", "start"];

const timeout: INodeProperties = {
  displayName: "Timeout",
  name: "timeout",
  type: "number",
  typeOptions: { minValue: 1, maxValue: 86_400 },
  default: 300,
  description: "Seconds, after which the node fails. The run goes on.",
};

export const runFields: INodeProperties[] = [
  {
    displayName: "Operation",
    name: "operation",
    type: "options",
    noDataExpression: true,
    default: "start",
    displayOptions: { show: { resource: ["run"] } },
    options: [
      {
        name: "Approve",
        value: "approve",
        action: "Approve a request",
        description: "Let a call or a step go ahead",
        displayOptions: { hide: { "@tool": [true] } },
      },
      { name: "Cancel", value: "cancel", action: "Cancel a run", description: "Stop a run and its children" },
      {
        name: "Deny",
        value: "deny",
        action: "Deny a request",
        description: "Turn a call or a step down",
        displayOptions: { hide: { "@tool": [true] } },
      },
      { name: "Get", value: "get", action: "Get a run", description: "See where a run stands" },
      {
        name: "Reply",
        value: "reply",
        action: "Reply to a run",
        description: "Answer its question, or send a message",
      },
      {
        name: "Start",
        value: "start",
        action: "Start a run",
        description: "Start an agent, workflow, goal or conversation",
      },
      { name: "Wait", value: "wait", action: "Wait for a run", description: "Wait until it ends or needs a person" },
    ],
  },
  ...startFields,
  {
    displayName: "Run ID",
    name: "run",
    type: "string",
    required: true,
    default: "",
    displayOptions: { show: { operation: ["approve", "cancel", "deny", "get", "reply", "wait"] } },
  },
  {
    displayName: "Request ID",
    name: "request",
    type: "string",
    default: "",
    description: "The request to answer. If this is empty, it is the only one that is open.",
    displayOptions: { show: { operation: ["approve", "deny", "reply"] } },
  },
  {
    displayName: "Text",
    name: "text",
    type: "string",
    typeOptions: { rows: 4 },
    required: true,
    default: "",
    displayOptions: { show: { operation: ["reply"] } },
  },
  {
    displayName: "Edit",
    name: "edit",
    type: "json",
    default: "",
    description: "Fields that replace those of the call's input",
    displayOptions: { show: { operation: ["approve"] } },
  },
  {
    displayName: "Reason",
    name: "reason",
    type: "string",
    default: "",
    description: "What the agent is told",
    displayOptions: { show: { operation: ["deny"] } },
  },
  {
    displayName: "Wait",
    name: "waitFor",
    type: "options",
    noDataExpression: true,
    default: "now",
    options: [
      { name: "Do Not Wait", value: "now" },
      { name: "Until It Ends", value: "end" },
      { name: "Until It Ends or Needs a Person", value: "rest" },
    ],
    displayOptions: { show: { operation: COMMANDS } },
  },
  {
    displayName: "Until",
    name: "until",
    type: "options",
    default: "rest",
    options: [
      { name: "It Ends", value: "end" },
      { name: "It Ends or Needs a Person", value: "rest" },
    ],
    displayOptions: { show: { operation: ["wait"] } },
  },
  { ...timeout, displayOptions: { show: { operation: COMMANDS, waitFor: ["rest", "end"] } } },
  { ...timeout, displayOptions: { show: { operation: ["wait"] } } },
  startOptions,
];
