import type { AnyTool } from "../define.ts";
import { listFilesTool } from "./reading/list-files.ts";
import { readFileTool } from "./reading/read-file.ts";
import { searchFilesTool } from "./reading/search-files.ts";
import type { Workplace } from "./sandbox/workplace.ts";
import { shellTool } from "./shell/shell.ts";
import { loopTool } from "./until/tool.ts";
import { editFileTool } from "./writing/edit-file.ts";
import { writeFileTool } from "./writing/write-file.ts";

export function builtinTools(workplace: Workplace): AnyTool[] {
  const { dir } = workplace;

  return [
    readFileTool(),
    listFilesTool(),
    searchFilesTool(),
    writeFileTool(dir),
    editFileTool(dir),
    shellTool(workplace),
  ];
}

/** The workspace's side of `until`. It is served like the others, and offered to no model. */
export function untilTool(workplace: Workplace): AnyTool {
  return loopTool(workplace);
}
