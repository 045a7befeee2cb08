/** A generated page, from its blocks. */
export function page(title: string, ...blocks: (string | undefined)[]): string {
  const notice = "<!-- Written by `npm run reference`. Do not edit. -->";
  return `${[notice, `# ${title}`, ...blocks].filter(Boolean).join("\n\n")}\n`;
}

/** Columns with nothing in them are left out, and so is a table with no rows. */
export function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return "";

  const isUsed = (_: string, column: number): boolean => rows.some((row) => row[column]);
  const cell = (text: string): string => text.replaceAll("|", "\\|").replace(/\s+/g, " ");
  const line = (row: string[]): string => `| ${row.filter(isUsed).map(cell).join(" | ")} |`;

  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

export function code(text: string): string {
  return text && `\`${text}\``;
}

export function fenced(language: string, text: string): string {
  return `\`\`\`${language}\n${text.trimEnd()}\n\`\`\``;
}

/** The anchor that GitHub gives a heading. */
export function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\s_-]/gu, "")
    .replace(/\s/g, "-");
}

export function contents(headings: string[], label = (heading: string) => heading): string {
  return headings.map((heading) => `[${label(heading)}](#${anchorOf(heading)})`).join(" · ");
}
