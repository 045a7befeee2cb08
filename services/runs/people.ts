/** The kinds of wait that only a person can end. It stands apart from their schema, which the client does not load. */
export const FOR_PEOPLE: readonly string[] = ["approval", "message", "unknown", "budget"];
