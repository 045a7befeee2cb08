import type { z } from "zod";
import type { Actor } from "../../actors/define.ts";
import { rolesFor } from "../../commands/access.ts";
import { Command } from "../../commands/command.ts";
import { Envelope } from "../../events/envelope.ts";
import { eventsOf } from "../../services/contracts/events.ts";
import { BUILT_IN_COMMANDS } from "../../services/dispatch/catalogue.ts";
import { choicesOf, fieldTable, namesOf, shapeOf } from "./fields.ts";
import { code, contents, page, table } from "./markdown.ts";

export function commandsPage(): string {
  const sections = [...BUILT_IN_COMMANDS].flatMap(([type, data]) => [
    `## ${type}`,
    `${data.description ?? ""} Role: ${rolesFor(type).map(code).join(" or ")}. [Schema](../contracts/commands/${type}.json).`.trim(),
    fieldTable(shapeOf(data)),
  ]);

  return page(
    "Commands",
    "A command has one shape over [HTTP](../guides/http.md), on [NATS](../guides/nats.md), in `troupe send` and in " +
      "the library. Each section below gives the `data` of one type. Some fields " +
      "[need a further role](../security.md#roles).",
    fieldTable(shapeOf(Command)),
    contents([...BUILT_IN_COMMANDS.keys()]),
    ...sections,
  );
}

export function eventsPage(actors: readonly Actor[]): string {
  const events = [...eventsOf(actors)];
  const families = [...new Set(events.map(([type]) => familyOf(type)))].sort();
  const rowsIn = (family: string): string[][] => events.filter(([type]) => familyOf(type) === family).map(rowOf);

  return page(
    "Events",
    "Every event has this envelope. [Concepts](../concepts.md#events) says how they fit together. Each type below " +
      "links to its JSON Schema, and [asyncapi.json](../contracts/asyncapi.json) describes the subjects on NATS.",
    fieldTable(shapeOf(Envelope), "optional"),
    contents(families),
    ...families.flatMap((family) => [`## ${family}`, table(["Type", "Data", "Meaning"], rowsIn(family))]),
  );
}

function familyOf(type: string): string {
  return type.slice(0, type.indexOf("."));
}

function rowOf([type, data]: [string, z.ZodType]): string[] {
  const names = new Set(choicesOf(shapeOf(data)).flatMap(namesOf));
  return [`[${code(type)}](../contracts/events/${type}.json)`, [...names].map(code).join(", "), data.description ?? ""];
}
