// Preloaded into the command: SIGKILL just before, or just after, the Nth transaction on the log.
import Sqlite from "better-sqlite3";

const [side, nth] = process.env.KILL_AT.split(":");
const transaction = Sqlite.prototype.transaction;
let count = 0;

Sqlite.prototype.transaction = function (work) {
  const wrapped = transaction.call(this, work);
  if (!this.name.endsWith("log.db")) return wrapped;

  function immediate(...given) {
    const isDue = ++count === Number(nth);
    if (isDue && side === "before") process.kill(process.pid, "SIGKILL");

    const result = wrapped.immediate(...given);
    if (isDue) process.kill(process.pid, "SIGKILL");
    return result;
  }

  return { immediate };
};
