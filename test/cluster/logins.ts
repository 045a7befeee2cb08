import { connect, Events } from "nats";
import { passwordOf, type User } from "../support/servers/guarded-nats.ts";

/** A bare NATS client of a server that has the shipped users. */
export async function login(url: string, user: User) {
  const connection = await connect({ servers: url, user, pass: passwordOf(user), reconnect: false });
  const denied: string[] = [];

  void (async () => {
    for await (const { type, permissionContext: context } of connection.status()) {
      if (type === Events.Error && context) denied.push(`${context.operation} ${context.subject}`);
    }
  })();

  /** The server says no before it answers a later ping. The second lets that word reach the list. */
  async function isAllowed(what: string) {
    await connection.flush();
    await connection.flush();
    return !denied.splice(0).includes(what);
  }

  return {
    connection,

    mayPublish(subject: string) {
      connection.publish(subject, "{}");
      return isAllowed(`publish ${subject}`);
    },

    async maySubscribe(subject: string) {
      const subscription = connection.subscribe(subject, { callback() {} });
      return isAllowed(`subscription ${subject}`).finally(() => subscription.unsubscribe());
    },

    async ask(subject: string, body: object) {
      const reply = await connection.request(subject, JSON.stringify(body), { timeout: 10_000 });
      return reply.json<Record<string, string>>();
    },
  };
}

export type Login = Awaited<ReturnType<typeof login>>;
