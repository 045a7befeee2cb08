import { migrateFolder } from "../../system/migration.ts";
import { EXIT, print, printJson, say } from "../terminal/output.ts";

export async function migrate({ json }: { json?: boolean }): Promise<number> {
  const count = (number: number): string => number.toLocaleString("en");

  const { commits, copied } = await migrateFolder({}, (done, all) => {
    if (done < all) say(`${count(done)} of ${count(all)} commits`);
  });

  if (json) printJson({ commits, copied });
  else print(`All ${count(commits)} commits are in the shared log. ${count(copied)} were copied now.`);

  say("Keep TROUPE_STORE set from now on. The embedded log is unchanged, and can still be read.");
  return EXIT.done;
}
