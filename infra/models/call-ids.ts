export type CallIds = (issued: string | undefined) => string;

/**
 * Hands out one id per call of a transcript, in order. An issued id is kept if it is legal and new. Any
 * other call gets nine letters and digits, which every provider accepts. No id depends on a later call, so
 * a conversation that grows still begins with the same bytes.
 */
export function callIds(legal: RegExp): CallIds {
  const taken = new Set<string>();
  let invented = 0;

  return (issued) => {
    let id = issued && legal.test(issued) ? issued : undefined;
    while (id === undefined || taken.has(id)) id = `call${(++invented).toString(36).padStart(5, "0")}`;

    taken.add(id);
    return id;
  };
}
