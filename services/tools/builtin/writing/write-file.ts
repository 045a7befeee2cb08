import { z } from "zod";
import { type AnyTool, defineTool } from "../../define.ts";
import { explainingFailures } from "../folder/failures.ts";
import { Folder, Path } from "../folder/folder.ts";
import { approvalToWrite, refuseIfCovered, requireApproval } from "./approval.ts";
import { changeFile } from "./change-file.ts";
import { undoChange } from "./undo-change.ts";

const Input = z.strictObject({
  path: Path.refine((path) => !path.endsWith("/"), "must name a file, not a folder").describe(
    "The file, relative to the working folder.",
  ),
  content: z.string().max(4_000_000).describe("The whole text of the file."),
});

export function writeFileTool(project: string): AnyTool {
  return defineTool({
    name: "write_file",
    description:
      "Create a text file, or replace the whole of one. Missing folders are created. " +
      "To change part of an existing file, use edit_file.",
    input: Input,
    idempotent: true,
    approval: ({ path }, context) =>
      explainingFailures(path, async () => {
        const folder = await Folder.open(context.dir);
        const place = await folder.locate(path);
        await refuseIfCovered(place, context);

        return approvalToWrite(path, place);
      }),
    run: ({ path, content }, context) =>
      explainingFailures(path, async () => {
        const folder = await Folder.open(context.dir);
        const place = await folder.locate(path);
        await refuseIfCovered(place, context);
        requireApproval(place, context);

        const bytes = Buffer.from(content);
        return changeFile(project, folder, place, context, (present) => ({
          bytes,
          output: { path: place.path, bytes: bytes.length, created: present === undefined },
        }));
      }),
    undo: ({ path }, _output, context) => undoChange(project, path, context),
  });
}
