import type { AnyTool } from "../define.ts";
import { listFilesTool } from "./reading/list-files.ts";
import { readFileTool } from "./reading/read-file.ts";
import { searchFilesTool } from "./reading/search-files.ts";
import { shellTool } from "./shell/shell.ts";
import { editFileTool } from "./writing/edit-file.ts";
import { writeFileTool } from "./writing/write-file.ts";

interface Workplace {
  /** The user's folder. File tools stay inside it, and commands start in it. */
  dir: string;
  /** The environment for commands. Provider keys and Troupe's own settings are taken out of it. */
  env: Readonly<NodeJS.ProcessEnv>;
}

export function builtinTools({ dir, env }: Workplace): AnyTool[] {
  return [
    readFileTool(dir),
    listFilesTool(dir),
    searchFilesTool(dir),
    writeFileTool(dir),
    editFileTool(dir),
    shellTool(dir, env),
  ];
}
