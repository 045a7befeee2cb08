import { type ReactNode, useEffect, useState } from "react";

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;
const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "short" });

/** The time, which moves on only while it matters. */
export function useNow(every: number, isTicking = true): number {
  const [, tick] = useState(0);

  useEffect(() => {
    const timer = isTicking ? setInterval(() => tick(Date.now()), every) : undefined;
    return () => clearInterval(timer);
  }, [every, isTicking]);

  return Date.now();
}

export function When({ at }: { at: string }): ReactNode {
  const ahead = Date.parse(at) - useNow(30_000);
  const [unit, size] = UNITS.find(([, length]) => Math.abs(ahead) >= length) ?? [];
  const soon = ahead > 1000 ? "in a moment" : "just now";

  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {unit && size ? RELATIVE.format(Math.round(ahead / size), unit) : soon}
    </time>
  );
}

export function clockTime(at: string): string {
  const time = new Date(at);
  return `${time.toTimeString().slice(0, 8)}.${String(time.getMilliseconds()).padStart(3, "0")}`;
}

/** The value, once it has stayed the same for a while. */
export function useSettled<Value>(value: Value, milliseconds: number, first: Value = value): Value {
  const [settled, setSettled] = useState(first);

  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);

  return settled;
}
