import type { Folder } from "./layout.ts";
import { misnamedFolders, unreadFiles } from "./unread.ts";

const REMEDIES = {
  agents: "Define it in agents/NAME.yaml.",
  workflows: "Define it in workflows/NAME.yaml.",
  prompts: "Write it in prompts/NAME.md.",
  plugins: "Check that its plugin in plugins/ loads.",
};

/** Gives the end of a message about a name that a folder should have defined. It looks only once, and only if asked. */
export function hintFor(folder: Folder, dir: string, isProject: boolean): (name: string) => string {
  if (!isProject) return () => `${folder}/ is loaded only beside a troupe.yaml, which may be empty.`;
  let unread: string[] | undefined;

  return (name) => {
    unread ??= [...misnamedFolders(dir, [folder]), ...unreadFiles(dir, [folder])].map(
      ({ file, message }) => `${file}${file.includes("/") ? "" : "/"}: ${message}`,
    );

    const likeliest = unread.find((line) => line.startsWith(`${folder}/${name}.`)) ?? unread[0];
    const remedy = folder === "prompts" ? REMEDIES.prompts.replace("NAME", () => name) : REMEDIES[folder];
    return likeliest ? `${remedy} Perhaps it is in ${likeliest}` : remedy;
  };
}
