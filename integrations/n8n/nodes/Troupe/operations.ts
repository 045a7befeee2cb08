import type { IDataObject } from "n8n-workflow";
import type { Item } from "./item.ts";
import { Patience } from "./patience.ts";
import { type Accepted, BRIEFLY, type Command, command, follow } from "./runs.ts";

type Operation = (item: Item) => Promise<IDataObject | IDataObject[]>;

const OPERATIONS: Record<string, Operation> = {
  start,
  search,
  get: (item) => follow(item, runOf(item), "now"),
  wait: (item) => follow(item, runOf(item), item.value("until", "rest")),
  cancel: (item) => command(item, { type: "run.cancel", to: runOf(item), data: {} }),
  reply: (item) => answer(item, "run.say", { text: item.text("text", "Text") }),
  approve: (item) => decide(item, "run.approve", { edit: item.json("edit", "Edit") }),
  deny: (item) => decide(item, "run.deny", { reason: item.optionalText("reason") }),
};

export async function perform(item: Item): Promise<IDataObject[]> {
  const name = item.text("operation", "Operation");
  const operation = OPERATIONS[name] ?? item.refuse(`There is no operation "${name}". Pick one from the list.`);

  return [await operation(item)].flat();
}

function start(item: Item): Promise<IDataObject> {
  const { type, data } = startOf(item);
  const options = {
    model: item.optionalText("options.model")?.split(/\s*,\s*/),
    subject: item.optionalText("options.subject"),
    maxCost: item.value<IDataObject>("options", {}).maxCost,
  };

  return command(item, { type, to: item.optionalText("options.runId"), data: { ...data, ...options } });
}

function startOf(item: Item): Omit<Command, "to"> {
  const kind = item.text("kind", "Kind");

  switch (kind) {
    case "goal":
      return { type: "orchestrator.start", data: { goal: item.text("goal", "Goal") } };
    case "agent":
      return { type: "agent.start", data: { agent: item.text("agent", "Agent"), task: item.text("task", "Task") } };
    case "workflow":
      return {
        type: "workflow.start",
        data: { workflow: item.text("workflow", "Workflow"), input: item.json("input", "Input") },
      };
    case "conversation":
      return {
        type: "conversation.start",
        data: { message: item.text("message", "Message"), agent: item.optionalText("partner") },
      };
    default:
      return item.refuse(`There is no kind of run "${kind}". Pick one from the list.`);
  }
}

function decide(item: Item, type: string, data: IDataObject): Promise<IDataObject> {
  if (item.isToolCall)
    item.refuse("An AI agent may not approve or deny. Use the Troupe node as a step of the workflow.");
  return answer(item, type, data);
}

function answer(item: Item, type: string, data: IDataObject): Promise<IDataObject> {
  return command(item, { type, to: runOf(item), data: { request: item.optionalText("request"), ...data } });
}

/** It records nothing, so it needs no id. */
async function search(item: Item): Promise<IDataObject[]> {
  const data = {
    query: item.text("query", "Query"),
    limit: item.value("limit", 50),
    prefix: item.optionalText("filters.prefix"),
    labels: item.json("filters.labels", "Labels"),
  };
  const body = { type: "knowledge.search", to: item.text("base", "Knowledge Base"), data };

  const reply = await new Patience(item.context, BRIEFLY).ask<Accepted>({ path: "/api/commands", body });
  return reply.status === "queued" ? item.refuse(`Nothing was searched. ${reply.reason}`) : (reply.answer ?? []);
}

function runOf(item: Item): string {
  return item.text("run", "Run ID");
}
