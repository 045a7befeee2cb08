import type { AnyTool } from "../define.ts";
import { listFilesTool } from "./reading/list-files.ts";
import { readFileTool } from "./reading/read-file.ts";
import { searchFilesTool } from "./reading/search-files.ts";
import { shellTool } from "./shell/shell.ts";
import { loopTool } from "./until/tool.ts";
import { editFileTool } from "./writing/edit-file.ts";
import { writeFileTool } from "./writing/write-file.ts";

interface Workplace {
  /** The project's folder, which keeps the tools' records. Each call's context says where it works. */
  dir: string;
  /** The environment for commands. Provider keys and Troupe's own settings are taken out of it. */
  env: Readonly<NodeJS.ProcessEnv>;
}

export function builtinTools({ dir, env }: Workplace): AnyTool[] {
  return [
    readFileTool(),
    listFilesTool(),
    searchFilesTool(),
    writeFileTool(dir),
    editFileTool(dir),
    shellTool(dir, env),
  ];
}

/** The workspace's side of `until`. It is served like the others, and offered to no model. */
export function untilTool({ dir, env }: Workplace): AnyTool {
  return loopTool(dir, env);
}
