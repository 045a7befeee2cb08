import { z } from "zod";
import { Problem } from "../../../../commands/problem.ts";
import { type DecodedText, decodeText, encodeText } from "../../../text/decode.ts";
import { type AnyTool, defineTool } from "../../define.ts";
import { explainingFailures } from "../folder/failures.ts";
import { Folder, Path } from "../folder/folder.ts";
import { approvalToWrite, refuseIfCovered, requireApproval } from "./approval.ts";
import { changeFile, LARGEST_BYTES, tooLarge } from "./change-file.ts";
import { isAmbiguous, splitAround, withLineEndingsOf } from "./passages.ts";
import { undoChange } from "./undo-change.ts";

const LONGEST_PASSAGE = 1_000_000;

const Edit = z.strictObject({
  path: Path.describe("The file, relative to the working folder."),
  old_text: z
    .string()
    .min(1)
    .max(LONGEST_PASSAGE)
    .describe("The text to replace, exactly as in the file, with enough around it to occur only once."),
  new_text: z.string().max(LONGEST_PASSAGE).describe("The text to put in its place. Empty deletes it."),
  all: z.boolean().optional().describe("Replace every occurrence. Default false."),
});
type Edit = z.output<typeof Edit>;

export function editFileTool(project: string): AnyTool {
  return defineTool({
    name: "edit_file",
    description:
      "Replace a passage in an existing text file. Read the file first, to quote the passage exactly. " +
      "The file keeps its encoding and line endings.",
    input: Edit,
    idempotent: true,
    approval: ({ path }, context) =>
      explainingFailures(path, async () => {
        const folder = await Folder.open(context.dir);
        const place = await folder.locateReadable(path);
        await refuseIfCovered(place, context);

        return approvalToWrite(path, place);
      }),
    run: (edit, context) =>
      explainingFailures(edit.path, async () => {
        const folder = await Folder.open(context.dir);
        const place = await folder.locateReadable(edit.path);
        await refuseIfCovered(place, context);
        requireApproval(place, context);

        return changeFile(project, folder, place, context, (present) => {
          const { text, encoding } = editableText(edit.path, present);
          const { edited, replacements } = replace(text, edit);

          return { bytes: encode(edit.path, edited, encoding), output: { path: place.path, replacements } };
        });
      }),
    undo: ({ path }, _output, context) => undoChange(project, path, context),
  });
}

function editableText(path: string, bytes: Uint8Array | undefined): DecodedText {
  if (!bytes) throw new Problem("not_found", `"${path}" does not exist. Use write_file to create it.`);

  const decoded = decodeText(bytes);
  if (!decoded) throw new Problem("invalid", `"${path}" is a binary file, and only text can be edited.`);

  if (Buffer.compare(encode(path, decoded.text, decoded.encoding), bytes) !== 0) {
    throw new Problem("invalid", `"${path}" is not valid ${decoded.encoding.charset}: an edit would damage it.`);
  }
  return decoded;
}

function replace(text: string, { path, old_text, new_text, all }: Edit): { edited: string; replacements: number } {
  const pieces = splitAround(text, old_text);
  const replacements = pieces.length - 1;

  if (replacements === 0) {
    throw new Problem(
      "invalid",
      `old_text does not occur in "${path}". Read the file again, and copy the passage with its whitespace.`,
    );
  }
  if (!all && isAmbiguous(text, old_text)) {
    throw new Problem(
      "invalid",
      `old_text occurs ${Math.max(replacements, 2)} times in "${path}". Quote more around it, or set all to true.`,
    );
  }

  // Checked before joining, since many long replacements could fill the memory.
  if (replacements * new_text.length > LARGEST_BYTES) throw tooLarge(path);
  return { edited: pieces.join(withLineEndingsOf(text, new_text)), replacements };
}

function encode(path: string, text: string, encoding: DecodedText["encoding"]): Uint8Array {
  const bytes = encodeText(text, encoding);
  if (!bytes) {
    throw new Problem(
      "invalid",
      `"${path}" is saved as ${encoding.charset}, which lacks a character of new_text. ` +
        "Do without it, or use write_file to save the whole file as UTF-8.",
    );
  }

  if (bytes.length > LARGEST_BYTES) throw tooLarge(path);
  return bytes;
}
