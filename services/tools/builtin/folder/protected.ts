// Paths here are relative to the user's folder.

const SETTINGS = /^troupe\.(?:.*\.)?ya?ml$/s;
export const DEFINITIONS = new Set(["agents", "workflows", "prompts", "plugins"]);
export const RUN_BY_OTHER_PROGRAMS = new Set([".git", "node_modules"]);

/** It holds keys or the log, so no tool shows it to a model. */
export function isPrivate(path: string): boolean {
  return namesIn(path).some((name) => name.startsWith(".env") || name === ".troupe");
}

/** Whether a name that starts like this could turn out to be private. */
export function couldBecomePrivate(start: string): boolean {
  return isPrivate(start) || [".env", ".troupe"].some((name) => name.startsWith(folded(start)));
}

/** An agent that wrote here could give itself code or rights, so a person must agree. */
export function isProtected(path: string): boolean {
  const names = namesIn(path);
  const [top = ""] = names;

  return (
    isPrivate(path) ||
    SETTINGS.test(top) ||
    DEFINITIONS.has(top) ||
    names.some((name) => RUN_BY_OTHER_PROGRAMS.has(name))
  );
}

function namesIn(path: string): string[] {
  return folded(path).split("/");
}

/** Some file systems take ".ENV" for ".env" and "pluginſ" for "plugins", and skip invisible characters. */
export function folded(path: string): string {
  return path
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .toLowerCase();
}
