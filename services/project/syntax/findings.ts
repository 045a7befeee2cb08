// Zod's findings, reworded where a value looks right to the person who wrote it.
import type { z } from "zod";

export type Issue = z.core.$ZodIssue;

/** An error map. Where it gives nothing, zod's own words are used. */
export function adviceOn(issue: z.core.$ZodRawIssue): string | undefined {
  const expected = typesWantedBy(issue as Issue);
  const { input } = issue;
  if (expected.length === 0 || !["string", "number", "boolean"].includes(typeof input)) return undefined;

  const finding = `expected ${expected.join(" or ")}, received ${typeof input}.`;
  if (typeof input === "number" && !Number.isFinite(input)) return "must be a finite number";
  if (typeof input !== "string") return expected.includes("string") ? `${finding} Put quotes round it.` : undefined;

  if (expected.includes("number") && /\d/.test(input)) {
    return `${finding} Write only digits and a point, as in 1500 or 0.5.`;
  }
  return expected.includes("object") ? `${finding} Write "key: value", with a space after the colon.` : finding;
}

/** None, unless the type is all that is wrong. */
function typesWantedBy(issue: Issue): string[] {
  if (issue.code === "invalid_type") return [issue.expected];
  if (issue.code !== "invalid_union") return [];

  const wanted = issue.errors.flat().map((inner) => (inner.path.length === 0 ? typesWantedBy(inner) : []));
  return wanted.every((types) => types.length > 0) ? [...new Set(wanted.flat())] : [];
}

/** Of a union that has no words of its own, what is wrong inside the value, if anything is. */
export function deepest(issue: Issue): Issue[] {
  const inner = issue.message === "Invalid input" ? likeliestBranch(issue) : [];
  return inner.length > 0
    ? inner.flatMap((each) => deepest({ ...each, path: [...issue.path, ...each.path] }))
    : [issue];
}

/** Of the branches of a union that take a value of this shape, the one with the least against it. */
export function likeliestBranch(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union") return [];

  const branches = issue.errors.map((branch) =>
    branch.flatMap((inner) =>
      inner.code === "invalid_union" && inner.path.length === 0 ? likeliestBranch(inner) : inner,
    ),
  );
  const fitting = branches.filter((branch) => branch.some(({ path }) => path.length > 0));
  return fitting.toSorted((a, b) => a.length - b.length)[0] ?? [];
}
