import { join } from "node:path";
import { FOLDERS, namesIn } from "../project/folder/layout.ts";
import { misnamedSettings } from "../project/folder/unread.ts";
import { missedProject } from "../project/folder/whereabouts.ts";
import type { Remark } from "./remark.ts";

export function withoutSettings(dir: string): Remark {
  const found = Object.keys(FOLDERS).flatMap((folder) => (namesIn(join(dir, folder)).length > 0 ? `${folder}/` : []));
  const misnamed = misnamedSettings(namesIn(dir));

  const effect = found.length > 0 ? `nothing in ${found.join(", ")} is read` : "there is nothing to check here";
  const remedy = misnamed ? `Rename ${misnamed}.` : (missedProject(dir) ?? "Add it. It may be empty.");
  return { file: "troupe.yaml", line: 1, message: `there is no such file, so ${effect}. ${remedy}` };
}
