export const MEBIBYTE = 1024 * 1024;

export const brackets = (levels: number, inside = "") => "[".repeat(levels) + inside + "]".repeat(levels);
export const nested = (levels: number) => JSON.parse(brackets(levels));
