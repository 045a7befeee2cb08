import { USER_AGENT } from "./exchange.ts";

/** These take a value after a colon. Any other word before a colon is a crawler's name. */
const WITH_VALUE = /^(?:max-[\w-]+|unavailable_after)$/;

/** What the contents of `robots` meta tags and of an X-Robots-Tag header leave this crawler free to do. */
export function permissionsOf(contents: string[]): { mayIndex: boolean; mayFollow: boolean } {
  const words = contents.flatMap(wordsForUs);
  const permits = (action: string): boolean => !words.includes(`no${action}`) && !words.includes("none");

  return { mayIndex: permits("index"), mayFollow: permits("follow") };
}

function wordsForUs(content: string): string[] {
  let isForUs = true;

  return content
    .toLowerCase()
    .split(",")
    .flatMap((directive) => {
      const [, name, rest = ""] = /^\s*(?:([a-z][\w-]*):)?(.*)$/s.exec(directive) ?? [];
      if (name && WITH_VALUE.test(name)) return [];

      if (name) isForUs = name === USER_AGENT.toLowerCase();
      return isForUs ? rest.split(/\s+/) : [];
    });
}
