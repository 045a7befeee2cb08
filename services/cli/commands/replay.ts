import { linesOf } from "../../../actors/agent/transcript.ts";
import type { ModelRequest } from "../../../commands/model.ts";
import { Problem } from "../../../commands/problem.ts";
import { pathOf } from "../../../events/address.ts";
import { asText, isObject } from "../../../events/json.ts";
import type { Frame, Still } from "../../history/frames.ts";
import type { ReplayVerdict } from "../../regression/histories.ts";
import { clip } from "../../text/clip.ts";
import { localTime } from "../../text/figures.ts";
import { exposeDotenv } from "../process.ts";
import { read } from "../read-only.ts";
import { divergenceLines, uncheckedNote } from "../terminal/changes.ts";
import { painterFor } from "../terminal/colour.ts";
import { EXIT, isStillRead, print, printJson, printPainted, say } from "../terminal/output.ts";
import { width } from "../terminal/table.ts";
import { unreadDefinitions } from "../whereabouts.ts";

interface Options {
  json?: boolean;
  at?: number;
  check?: boolean;
  all?: boolean;
}

export async function replay(id: string | undefined, { json, at, check, all }: Options): Promise<number> {
  if ((id === undefined) === !all) throw new Problem("invalid", "Name one run, or check them all with --all.");
  if (id === undefined || check) return checkRuns(id, json);

  const recording = await read((troupe) => troupe.recording(id), { loadsDefinitions: id.includes(":") });

  if (at !== undefined) {
    const still = recording.at(at);
    if (json) printJson(still);
    else print(stillLines(still).join("\n"));
    return EXIT.done;
  }

  for (const frame of recording.frames()) {
    if (json) printJson(frame);
    else print(frameLine(frame));
    if (!(await isStillRead())) break;
  }
  return EXIT.done;
}

function checkRuns(id: string | undefined, json: boolean | undefined): Promise<number> {
  exposeDotenv();

  return read(
    async (troupe) => {
      const verdicts: ReplayVerdict[] = [];
      for (const warning of [...unreadDefinitions(), ...troupe.warnings]) say(`warning: ${warning}`);

      for await (const verdict of id === undefined ? troupe.checkReplays() : [troupe.checkReplay(id)]) {
        verdicts.push(verdict);
        if (verdict.unchecked > 0) say(`warning: ${verdict.id}: ${uncheckedNote(verdict.unchecked)}`);
        if (!json && !isSound(verdict)) printPainted([...verdictLines(verdict), ""]);
      }

      const sound = verdicts.filter(isSound).length;
      if (json) printJson(id === undefined ? verdicts : verdicts[0]);
      else if (id === undefined) print(`${sound} of ${verdicts.length} would go as recorded.`);
      else if (sound > 0) print(`${id} would go as recorded.`);

      return sound === verdicts.length ? EXIT.done : EXIT.failed;
    },
    { loadsDefinitions: true },
  );
}

function isSound({ divergence, quarantines }: ReplayVerdict): boolean {
  return !divergence && quarantines.length === 0;
}

function verdictLines({ divergence, quarantines }: ReplayVerdict): string[] {
  return [
    ...(divergence ? divergenceLines(divergence, painterFor(process.stdout)) : []),
    ...quarantines.map(({ run, reason }) => clip(`${run} is unfinished, and would be quarantined: ${reason}.`, 1000)),
  ];
}

function frameLine({ n, at, stream, type, state, data }: Frame): string {
  const { definition: _, ...shown } = data;
  const place = pathOf(stream).slice(1);
  const head = `${String(n).padStart(4)}  ${localTime(at).slice(11)}  ${type.padEnd(26)}  → ${asText(state).padEnd(11)}  `;

  return head + clip(`${place} ${JSON.stringify(shown)}`, Math.max(20, width() - head.length));
}

function stillLines({ n, at, stream, type, state, data, context, request, requestedAt }: Still): string[] {
  const { definition: _, ...shown } = data;
  const fields = Object.entries(isObject(context) ? context : { context }).filter(([name]) => name !== "definition");

  return [
    `Event ${n}, of ${stream}, at ${localTime(at)}: ${type}`,
    indented(JSON.stringify(shown, null, 2)),
    "",
    `State: ${asText(state)}`,
    ...fields.map(([name, value]) => `  ${clip(`${name}: ${JSON.stringify(value)}`, width() - 2)}`),
    ...(request ? ["", `Request, sent at event ${requestedAt}:`, ...requestLines(request).map(indented)] : []),
  ];
}

function requestLines({ instructions, messages, tools, ...settings }: ModelRequest): string[] {
  return [
    JSON.stringify(settings),
    `instructions: ${instructions}`,
    ...tools.map(({ name, description, input }) => `tool: ${name}. ${description} ${JSON.stringify(input)}`),
    ...messages.flatMap(linesOf),
  ];
}

function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}
