import type { Finding } from "../../doctor/finding.ts";
import { examine } from "../../system/doctor/examine.ts";
import { counted } from "../../text/figures.ts";
import { exposeDotenv } from "../process.ts";
import { type Colour, painterFor } from "../terminal/colour.ts";
import { EXIT, printJson, say } from "../terminal/output.ts";

const COLOURS: Record<Finding["status"], Colour> = { ok: "green", warning: "yellow", problem: "red" };
const STATUS_WIDTH = "warning  ".length;

interface Options {
  offline?: boolean;
  json?: boolean;
}

export async function doctor({ offline = false, json }: Options): Promise<number> {
  try {
    exposeDotenv();
  } catch {
    // Broken settings are among the findings.
  }

  if (!offline && !json) say("Each model gets one small request, for a fraction of a cent. --offline skips that.\n");
  const findings = await examine(".", offline);

  if (json) printJson(findings);
  else process.stdout.write(`${findings.flatMap(linesOf).join("\n")}\n\n${tally(findings)}\n`);
  return findings.some(({ status }) => status === "problem") ? EXIT.failed : EXIT.done;
}

/** A finding's text is already printable. */
function linesOf({ check, status, detail, fix }: Finding): string[] {
  const paint = painterFor(process.stdout);
  const line = `${paint(COLOURS[status], status.padEnd(STATUS_WIDTH))}${paint("bold", check)}: ${detail}`;

  return fix ? [line, `${" ".repeat(STATUS_WIDTH)}Fix: ${fix}`] : [line];
}

function tally(findings: Finding[]): string {
  const count = (wanted: Finding["status"]): string =>
    counted(findings.filter(({ status }) => status === wanted).length, wanted);

  return `${count("problem")}, ${count("warning")}.`;
}
