import { loadProject } from "../../services/system/project.ts";
import { type Files, project } from "../support/folder.ts";

export const template = (head: string, body: string) => `---\n${head}${head && "\n"}---\n${body}`;

/** Loads a folder whose agent `a` has the prompt `p`, unless the files say otherwise. */
export async function load(files: Files, env = {}) {
  const loaded = await loadProject({ dir: project({ "agents/a.yaml": "prompt: p", ...files }), env });
  return { ...loaded, text: () => loaded.agents.get("a").instructions };
}
