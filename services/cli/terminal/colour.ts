const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Colour = keyof typeof CODES;
export type Paint = (colour: Colour, text: string) => string;

/** Colours text for a stream, if it is a terminal that wants them. The text must already be printable. */
export function painterFor(stream: NodeJS.WriteStream): Paint {
  const isPlain = !stream.isTTY || Boolean(process.env.NO_COLOR) || process.env.TERM === "dumb";
  return (colour, text) => (isPlain || text === "" ? text : `\x1b[${CODES[colour]}m${text}\x1b[0m`);
}
