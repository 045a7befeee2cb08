import { Refused, Reply } from "../../commands/reply.ts";
import type { JsonObject } from "../../events/json.ts";
import { catalogueOf } from "../dispatch/catalogue.ts";
import { Delta } from "../models/deltas.ts";
import type { Project } from "../project/project.ts";
import { asyncApiOf, type Subjects } from "./asyncapi.ts";
import { commandSchema } from "./commands.ts";
import { definitionSchemas, publishedSchema } from "./definitions.ts";
import { eventSchema, eventsOf } from "./events.ts";

const MESSAGES = { reply: Reply, refusal: Refused, delta: Delta };

/** Every contract of a project, by the path of its file. */
export function contractsOf(project: Project, subjects: Subjects): Map<string, JsonObject> {
  const commands = catalogueOf(project);
  const events = eventsOf(project.actors.all);

  return new Map([
    ["asyncapi.json", asyncApiOf([...commands.keys()].sort(), [...events.keys()].sort(), subjects)],
    ...filesIn("commands", commands, commandSchema),
    ...filesIn("events", events, eventSchema),
    ...filesIn("messages", Object.entries(MESSAGES), publishedSchema),
    ...filesIn("definitions", definitionSchemas(), (_name, schema) => schema),
  ]);
}

function filesIn<Source>(
  folder: string,
  sources: Iterable<[string, Source]>,
  convert: (name: string, source: Source) => JsonObject,
): [string, JsonObject][] {
  return [...sources].map(([name, source]) => [`${folder}/${name}.json`, convert(name, source)]);
}
