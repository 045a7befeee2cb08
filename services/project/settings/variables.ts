// Variables that do not do what they were set for.
import { didYouMean } from "../../../commands/suggestion.ts";
import { MOST_TOLD } from "../flaws.ts";
import type { Provider } from "../providers.ts";
import { dotenvEntries, type Entry } from "./dotenv.ts";
import type { Settings } from "./settings.ts";

const PREFIX = "TROUPE_";

/** The last three are read by docker-compose.yml, from the same `.env`. */
export const OWN_VARIABLES = [
  ...["MODEL", "EMBEDDING", "ENV", "STORE", "VIEWS", "BUS", "TOKEN", "LOG", "LOG_FORMAT", "WEBHOOK", "WEBHOOK_SECRET"],
  ...["PROJECT", "WORKSPACE", "USER"],
].map((name) => PREFIX + name);

/** One line for each that is surely a mistake. */
export function variableFlaws(dir: string, { env, dotenv, isProject }: Settings, providers: Provider[]): string[] {
  const known = [...OWN_VARIABLES, ...providers.flatMap(({ key, address }) => [key ?? [], address ?? []].flat())];
  const unset = known.filter((name) => env[name] === undefined);

  const misspelling = (name = ""): string | undefined => {
    const advice = !known.includes(name) && didYouMean(name, unset);
    return advice ? `${name}, which Troupe does not read.${advice}` : undefined;
  };

  const inFile = (isProject ? dotenvEntries(dir) : []).flatMap(({ line, name, flaw }) => {
    const misspelt = misspelling(name);
    return flaw || misspelt ? `.env:${line}: ${flaw ?? `this sets ${misspelt}`}` : [];
  });

  const outside = Object.keys(env)
    .filter((name) => name.toUpperCase().startsWith(PREFIX) && !Object.hasOwn(dotenv, name))
    .flatMap((name) => misspelling(name) ?? [])
    .map((misspelt) => `The environment sets ${misspelt}`);

  return [...inFile.slice(0, MOST_TOLD), ...outside];
}

/** One line for each that may be meant, since other programs read `.env` too. */
export function variableDoubts(dir: string, { dotenv }: Settings): string[] {
  const entries = dotenvEntries(dir);
  const lastLines = new Map(entries.map(({ name, line }) => [name, line]));

  function doubtOf({ name, line }: Entry): string | undefined {
    if (name === undefined) return undefined;
    if (lastLines.get(name) !== line) return `${name} is set again on line ${lastLines.get(name)}, which wins.`;
    if (/\$\{\w+/.test(dotenv[name] ?? "")) return `${name} is used just as it is written. No \${…} is filled in here.`;

    const isUnknown = name.startsWith(PREFIX) && !OWN_VARIABLES.includes(name) && !didYouMean(name, OWN_VARIABLES);
    return isUnknown ? `Troupe does not read ${name}. It reads ${OWN_VARIABLES.slice(0, -3).join(", ")}.` : undefined;
  }

  return entries.flatMap((entry) => {
    const doubt = doubtOf(entry);
    return doubt ? `.env:${entry.line}: ${doubt}` : [];
  });
}
