// How the values of options are read.
import { InvalidArgumentError } from "commander";

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function names(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(/[\s,]+/).filter(Boolean)];
}

export function dollars(value: string): number {
  if (!/^\$?(\d+\.?\d*|\.\d+)$/.test(value)) throw new InvalidArgumentError("It must be dollars, such as 2.50.");
  return Number(value.replace("$", ""));
}

export function count(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(value);
}

export function whole(value: string): number {
  if (!/^\d{1,9}$/.test(value)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(value);
}

export function amount(value: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(value)) throw new InvalidArgumentError("It must be a number, such as 0.5.");
  return Number(value);
}

export function pairs(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, text] = /^([^=]+)=(.*)$/s.exec(value) ?? [];
  if (name === undefined || text === undefined) throw new InvalidArgumentError("It must be NAME=VALUE.");
  return { ...earlier, [name]: text };
}
