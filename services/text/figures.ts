export function costText(cost: number | null): string {
  if (cost === null) return "price unknown";
  return `$${cost.toFixed(cost > 0 && cost < 1 ? 4 : 2)}`;
}

export function localTime(at: string): string {
  const time = new Date(at);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}

/** Such as "1 run" or "2 runs". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}
