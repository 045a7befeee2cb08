/** What to tell a person whose work waits. `needs` is a word for `troupe host --actors`. */
export function missingHost(needs: string): string {
  const where = needs.startsWith("provider") ? ", where it has a working key" : "";
  return `No host runs ${needs}. Start one${where}: troupe host --actors ${needs.startsWith("tool:") ? "tools" : needs}`;
}
