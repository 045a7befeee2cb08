import { treeLines } from "../../services/cli/progress/lines.ts";
import { Tree } from "../../services/progress/tree.ts";
import type { Run } from "../../services/runs/run.ts";
import { history } from "../support/troupe.ts";

/** The tree that `troupe show` prints. */
export async function treeOf(run: Run) {
  const tree = new Tree();
  for (const event of await history(run)) tree.add(event);

  const layout = { paint: (_colour: string, text: string) => text, width: 200, mostChildren: 100 };
  return tree.root ? treeLines(tree.root, layout).join("\n") : "";
}
