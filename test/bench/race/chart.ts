// The figures as bars, a panel for each, in an SVG that suits a light page and a dark one.
import { median, rounded } from "../figures.ts";

export interface Panel {
  title: string;
  digits: number;
  isLessBetter: boolean;
  results: Record<string, number[]>;
}

const [COLUMNS, WIDTH, LINE, LABEL, LONGEST] = [3, 300, 20, 78, 150];

const STYLE = `
  text { font: 12px system-ui, sans-serif; fill: #1f2328 }
  .title { font-weight: 600; font-size: 13px }
  .note { fill: #656d76 }
  rect { fill: #afb8c1 }
  .ours { fill: #4f46e5 }
  .page { fill: #fff }
  @media (prefers-color-scheme: dark) {
    text { fill: #e6edf3 } .note { fill: #9198a1 } rect { fill: #59636e } .ours { fill: #8b87ff } .page { fill: #0d1117 }
  }`;

function barsOf({ title, digits, isLessBetter, results }: Panel) {
  const medians = Object.entries(results).map(([name, values]) => ({ name, value: median(values) }));
  medians.sort((a, b) => (isLessBetter ? a.value - b.value : b.value - a.value));

  const top = Math.max(...medians.map(({ value }) => value));

  const bars = medians.map(({ name, value }, index) => {
    const [y, length] = [LINE * (index + 2), Math.max(1, Math.round((LONGEST * value) / top))];
    const bar = `<rect ${name === "Troupe" ? 'class="ours" ' : ""}x="${LABEL}" y="${y - 11}" width="${length}" height="14" rx="2"/>`;
    return `<text y="${y}">${name}</text>${bar}<text x="${LABEL + length + 5}" y="${y}">${rounded(value, digits)}</text>`;
  });

  const note = `<text class="note" y="17">${isLessBetter ? "less" : "more"} is better</text>`;
  return [`<text class="title">${title}</text>${note}`, ...bars].join("\n");
}

export function chartOf(panels: Panel[]) {
  const groups: string[] = [];
  let y = 30;

  for (let first = 0; first < panels.length; first += COLUMNS) {
    const row = panels.slice(first, first + COLUMNS);

    groups.push(
      ...row.map((panel, at) => `<g transform="translate(${16 + at * WIDTH} ${y})">\n${barsOf(panel)}\n</g>`),
    );
    y += LINE * (3 + Math.max(...row.map(({ results }) => Object.keys(results).length)));
  }

  const size = `viewBox="0 0 ${COLUMNS * WIDTH + 16} ${y - LINE}"`;
  const head = `<title>Troupe beside other systems</title><style>${STYLE}\n</style>`;
  const page = '<rect class="page" width="100%" height="100%"/>';
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} role="img">\n${head}\n${page}\n${groups.join("\n")}\n</svg>\n`;
}
