import type { Check, Digest } from "../../runs/digest.ts";
import { clip } from "../../text/clip.ts";

const MOST_FILES = 20;
const MOST_CHECKS = 10;
const LONGEST = 100;

export function digestLines({ checks, files, commands }: Digest): string[] {
  const more = files.length - MOST_FILES;
  const ran = commands === 1 ? "A shell command ran" : `${commands} shell commands ran`;

  return [
    ...checks.slice(-MOST_CHECKS).map((check) => checkLine(check, checks.length > 1)),
    ...(files.length > 0 ? ["It wrote:", ...files.slice(0, MOST_FILES).map((path) => `  ${clip(path, LONGEST)}`)] : []),
    ...(more > 0 ? [`  and ${more} more, which --json lists`] : []),
    ...(commands > 0 && files.length > 0 ? [`${ran} too, and may have changed other files.`] : []),
    ...(commands > 0 && files.length === 0 ? [`${ran}, and may have changed files.`] : []),
  ];
}

function checkLine({ run, command, round, passed, isStale }: Check, isNamed: boolean): string {
  const verdict = round === 0 ? "has not been checked yet" : `${passed ? "passed" : "failed"} in round ${round}`;
  const since = isStale ? ", and has not been checked since the latest changes" : "";

  return `${isNamed ? `${run}: ` : ""}"${clip(command, LONGEST)}" ${verdict}${since}.`;
}
