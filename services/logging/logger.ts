import { isatty } from "node:tty";
import { idOf, isInRun, rootOf } from "../../events/address.ts";
import { prettyLine } from "./pretty.ts";
import { redactFields, redactText } from "./redact.ts";

type Level = "debug" | "info" | "warn" | "error";
type Fields = Readonly<Record<string, unknown>>;

export type Logger = Record<Level, (fields: Fields, message: string) => void>;

export interface LoggerOptions {
  level: Level | "silent";
  /** By default, pretty on a terminal and JSON anywhere else. */
  format?: (typeof LOG_FORMATS)[number];
  /** Removes the secrets whose values are known. Others are found by their looks. */
  scrub: (text: string) => string;
  /** Takes one entry at a time. The default is standard error. */
  destination?: { write(line: string): void };
  /** Is given each entry too, as JSON. */
  copy?: { write(line: string): void };
}

export const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;
export const LOG_FORMATS = ["json", "pretty"] as const;

const SILENT: Logger = { debug() {}, info() {}, warn() {}, error() {} };
const STANDARD_ERROR = 2;
/** What pino puts on every line. */
const RESERVED = new Set(["level", "time", "pid", "msg"]);

export async function createLogger({ level, format, scrub, destination, copy }: LoggerOptions): Promise<Logger> {
  if (level === "silent") return SILENT;

  const { default: pino } = await import("pino");

  // Synchronous, so that the last lines before a crash are not lost.
  const sink = destination ?? pino.destination({ dest: STANDARD_ERROR, sync: true });
  const isPretty = format ? format === "pretty" : !destination && isatty(STANDARD_ERROR);

  const output = pino(
    {
      level,
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // Errors arrive as plain, redacted objects, which pino's own serializer would relabel.
      serializers: { err: (error: unknown) => error },
    },
    {
      write(line) {
        sink.write(isPretty ? prettyLine(line) : line);
        copy?.write(line);
      },
    },
  );

  const writer = (level: Level) => (fields: Fields, message: string) => {
    if (!output.isLevelEnabled(level)) return;
    output[level](loggable(fields, scrub), redactText(message, scrub));
  };

  return { debug: writer("debug"), info: writer("info"), warn: writer("warn"), error: writer("error") };
}

/** A line that names a stream in a run's tree also names that run. */
function withRun(fields: Fields): Fields {
  const { stream } = fields;
  return typeof stream === "string" && isInRun(stream) ? { run: idOf(rootOf(stream)), ...fields } : fields;
}

function loggable(fields: Fields, scrub: LoggerOptions["scrub"]): Fields {
  try {
    const entries = Object.entries(redactFields(withRun(fields), scrub));
    return Object.fromEntries(entries.map(([name, value]) => [RESERVED.has(name) ? `${name}_` : name, value]));
  } catch (error) {
    // A getter or `toJSON` threw. That is worth a note, but must not fail the work being logged.
    return redactFields({ unreadableFields: error }, scrub);
  }
}
