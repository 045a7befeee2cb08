import { localBus } from "../../bus/local.ts";
import type { Bus } from "../../bus/port.ts";
import type { Cluster, ClusterOptions } from "../port.ts";
import { Callee } from "./callee.ts";
import { Caller } from "./caller.ts";
import { NatsDeadLetters } from "./dead-letters.ts";
import { Door } from "./door.ts";
import { NatsFeed } from "./feed.ts";
import { decode, type Link, openLink } from "./link.ts";
import { NatsQueues } from "./queues.ts";
import { Roster } from "./roster.ts";
import { type JetStream, jetStreamOn } from "./stream.ts";
import { topicSubject } from "./subjects.ts";

export async function openNatsCluster(url: string, options: ClusterOptions): Promise<Cluster> {
  const link = await openLink(url, options);

  try {
    const roster = new Roster(link);
    const jetStream = await jetStreamOn(link);

    await roster.start();
    return clusterOn(jetStream, roster);
  } catch (error) {
    await link.close();
    throw error;
  }
}

function clusterOn(jetStream: JetStream, roster: Roster): Cluster {
  const { link } = jetStream;
  const handlers = localBus();
  const caller = new Caller(link, roster);
  const callee = new Callee(link, roster, handlers);
  const queues = new NatsQueues(jetStream);
  const door = new Door(link);

  return {
    bus: busOn(link, roster, handlers, caller),
    presence: roster,
    queues,
    deadLetters: new NatsDeadLetters(jetStream),
    feed: new NatsFeed(jetStream),

    get outage() {
      return link.outage;
    },

    members: () => roster.members(),
    stand: (duty) => roster.stand(duty),
    onUnclaimed: (listener) => callee.onUnclaimed(listener),
    admit: (listener) => door.open(listener),

    async drain(grace) {
      roster.drain();
      await Promise.all([door.close(), queues.drain(), callee.drain(grace)]);
    },

    async close() {
      roster.close();
      caller.close();
      await link.close();
    },
  };
}

/** A subject that this process serves is a function call. Others learn of it once the host has announced itself. */
function busOn(link: Link, roster: Roster, handlers: Bus, caller: Caller): Bus {
  const isLocal = (subject: string): boolean =>
    handlers.isServed(subject) && !(roster.isDraining && roster.serving(subject).length > 0);

  return {
    serve(subject, handler) {
      const stop = handlers.serve(subject, handler);
      roster.offer(subject, true);

      return () => {
        stop();
        roster.offer(subject, false);
      };
    },

    isServed: (subject) => handlers.isServed(subject) || roster.serving(subject).length > 0,

    request: (subject, request, options = {}) =>
      isLocal(subject)
        ? handlers.request(subject, request, options)
        : (caller.request(subject, request, options) as Promise<never>),

    publish: (topic, message) => link.publish(topicSubject(topic), link.encode(message)),

    subscribe(topic, listener) {
      const subscription = link.listen(topicSubject(topic), ({ data }) => listener(decode(data) as never));
      return () => subscription.unsubscribe();
    },
  };
}
