// The commands that say how a run came to its result, and how that differs from another's.
import { formatDuration } from "../../../events/duration.ts";
import { asText, canonical } from "../../../events/json.ts";
import type { Outline } from "../../history/outline.ts";
import type { WhyLink } from "../../history/why.ts";
import { callLabel } from "../../progress/labels.ts";
import { clip } from "../../text/clip.ts";
import { costText } from "../../text/figures.ts";
import { printable } from "../../text/terminal.ts";
import { read } from "../read-only.ts";
import { lineChanges, wordChanges } from "../terminal/changes.ts";
import { painterFor } from "../terminal/colour.ts";
import { EXIT, print, printJson, printPainted } from "../terminal/output.ts";
import { table, width } from "../terminal/table.ts";

interface Options {
  json?: boolean;
}

export async function why(id: string, { json }: Options): Promise<number> {
  const links = (await read((troupe) => troupe.recording(id), { loadsDefinitions: id.includes(":") })).why();
  const placeOf = (run: string): string => (run.includes("/") ? run.slice(run.indexOf("/") + 1) : "");

  if (json) printJson(links);
  else print(table(links.map((link) => [String(link.n).padStart(4), placeOf(link.run), link.kind, linkText(link)])));
  return EXIT.done;
}

export async function diff(first: string, second: string, { json }: Options): Promise<number> {
  const outlines = await read((troupe) =>
    Promise.all([first, second].map(async (id) => (await troupe.recording(id)).outline())),
  );

  if (json) printJson(outlines);
  else printPainted(comparison(...(outlines as [Outline, Outline])));
  return EXIT.done;
}

function linkText(link: WhyLink): string {
  const by = (name: string | undefined): string => (name ? ` by ${name}` : "");

  switch (link.kind) {
    case "command":
      return `${link.type} from ${link.from}${link.text ? `: ${link.text}` : ""}`;
    case "answer":
      return `${link.request} ${link.answer}${by(link.by)}`;
    case "model":
      return `${link.model}, ${costText(link.cost)}: ${link.tools.length > 0 ? `calls ${link.tools.join(", ")}` : link.text}`;
    case "tool": {
      const outcome = link.error ? ` failed: ${link.error.message}` : "";
      return `${callLabel(link.tool, link.input)}${link.isBorrowed ? " (not made here)" : ""}${outcome}`;
    }
    case "passage":
      return `${link.citation}, in ${link.base}`;
    case "memory":
      return `${link.sort} ${link.id}: ${link.text}`;
    case "decision":
      return `${link.approved ? "approved" : "rejected"}${by(link.by)}: ${link.reason}`;
    case "ending":
      return `${link.status}: ${link.error?.message ?? asText(link.output)}`;
  }
}

function comparison(a: Outline, b: Outline): string[] {
  const paint = painterFor(process.stdout);
  const row = (name: string, cell: (outline: Outline) => unknown): string[] => [name, String(cell(a)), String(cell(b))];
  const tools = [...new Set([...a.calls, ...b.calls].map(({ tool }) => tool))].sort();
  const [before = [], after = []] = [a, b].map(({ path }) => path.map((step) => clip(step, width() - 4)));

  const figures = table([
    row("", ({ id }) => id),
    row("status", ({ status }) => status),
    row("tokens in", ({ tokens }) => tokens.input),
    row("tokens out", ({ tokens }) => tokens.output),
    row("cost", ({ cost }) => costText(cost)),
    row("time", ({ milliseconds }) => formatDuration(milliseconds)),
    ...tools.map((tool) => row(`calls of ${tool}`, ({ calls }) => calls.filter((call) => call.tool === tool).length)),
  ]);

  const section = (name: string, isSame: boolean, lines: () => string[]): string[] =>
    isSame ? ["", `The ${name} is the same.`] : ["", `The ${name} differs:`, ...lines()];

  return [
    printable(figures),
    ...section("path", canonical(a.path) === canonical(b.path), () => lineChanges(before, after, paint)),
    ...section("output", canonical(a.output) === canonical(b.output), () =>
      wordChanges(a.output, b.output, paint, [a.id, b.id]),
    ),
  ];
}
