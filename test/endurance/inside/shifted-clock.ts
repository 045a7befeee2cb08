// Preloaded: this process's `Date` is off by the milliseconds in a file. Timers keep their pace, as in a real jump.
import { readFileSync } from "node:fs";

const RealDate = Date;
const read = (): number => Number(readFileSync(process.env.CLOCK_SHIFT ?? "", "utf8"));
const now = (): number => RealDate.now() + shift;

let shift = read();
setInterval(() => {
  shift = read();
}, 25).unref();

globalThis.Date = new Proxy(RealDate, {
  construct: (target, given, subclass) => Reflect.construct(target, given.length > 0 ? given : [now()], subclass),
  get: (target, name) => (name === "now" ? now : Reflect.get(target, name)),
});
