const GRACE = 1000;

/** Waits for a parting step, but only for a second. That is real time, since a close must end whatever the clock does. */
export function withinGrace(event: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(end, GRACE);
    event.then(end, end);

    function end(): void {
      clearTimeout(timer);
      resolve();
    }
  });
}
