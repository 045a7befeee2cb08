// Keeps connections away from private and special addresses. It judges the very address that is dialled.
import { lookup } from "node:dns/promises";
import { BlockList, isIP, type LookupFunction } from "node:net";
import { buildConnector } from "undici";
import { Problem } from "../../../commands/problem.ts";

/** Gives the addresses of a name. */
export type Resolver = (hostname: string) => Promise<string[]>;

const SPECIAL_V4 = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "168.63.129.16/32", // Azure's host agent
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.0.2.0/24",
  "192.88.99.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "198.51.100.0/24",
  "203.0.113.0/24",
  "224.0.0.0/3",
];

/** A network with only IPv6 reaches IPv4 through this prefix. */
const NAT64 = "64:ff9b::";
const throughNat64 = (range: string): string => NAT64 + range.replace(/\d+$/, (bits) => String(96 + Number(bits)));

/** Every other IPv6 address is local, mapped, multicast or unassigned. */
const GLOBAL_V6 = listOf(["2000::/3", `${NAT64}/96`]);
const SPECIAL = listOf([
  ...SPECIAL_V4,
  ...SPECIAL_V4.map(throughNat64),
  ...["2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"],
]);

const systemResolver: Resolver = async (hostname) =>
  (await lookup(hostname, { all: true })).map(({ address }) => address);

export class AddressGuard {
  readonly #ranges: BlockList;
  readonly #hosts: string[];
  readonly #toAllowedHost: buildConnector.connector;
  readonly #toAnyHost: buildConnector.connector;

  /** `allow` holds addresses, ranges, names and `*.names`. A name or an address may have a port. */
  constructor(allow: readonly string[] = [], resolve: Resolver = systemResolver) {
    const isRange = (entry: string): boolean => isIP(entry.split("/")[0] ?? "") !== 0;

    this.#ranges = listOf(allow.filter(isRange));
    this.#hosts = allow.filter((entry) => !isRange(entry)).map((entry) => entry.toLowerCase());
    this.#toAllowedHost = buildConnector({ lookup: lookupBy(resolve, () => true) });
    this.#toAnyHost = buildConnector({ lookup: lookupBy(resolve, (address) => this.permits(address)) });
  }

  /** Whether an IP address is public, or in an allowed range. */
  permits(address: string): boolean {
    const bare = address.replace(/%.*/, "");
    if (!isIP(bare)) return false;

    const family = familyOf(bare);
    if (this.#ranges.check(bare, family)) return true;
    return !SPECIAL.check(bare, family) && (family === "ipv4" || GLOBAL_V6.check(bare, family));
  }

  /** For the `connect` option of an undici dispatcher. */
  readonly connect: buildConnector.connector = (options, done) => {
    const { hostname, port, protocol } = options;
    if (this.#allowsHost(hostname, port || (protocol === "https:" ? "443" : "80"))) {
      return this.#toAllowedHost(options, done);
    }

    // An address is dialled without any lookup.
    if (isIP(hostname) && !this.permits(hostname)) return queueMicrotask(() => done(refusal(hostname), null));
    return this.#toAnyHost(options, done);
  };

  #allowsHost(hostname: string, port: string): boolean {
    const host = isIP(hostname) === 6 ? `[${hostname}]` : hostname.replace(/\.$/, "");
    const fits = (entry: string, name: string): boolean =>
      entry.startsWith("*.") ? !isIP(hostname) && name.endsWith(entry.slice(1)) : name === entry;

    return this.#hosts.some((entry) => fits(entry, host) || fits(entry, `${host}:${port}`));
  }
}

function lookupBy(resolve: Resolver, permits: (address: string) => boolean): LookupFunction {
  async function permitted(hostname: string): Promise<[string, ...string[]]> {
    const [first, ...rest] = (await resolve(hostname)).filter(permits);
    if (first === undefined) throw refusal(hostname);
    return [first, ...rest];
  }

  return (hostname, { all }, done) => {
    permitted(hostname).then(
      (found) =>
        done(null, all ? found.map((address) => ({ address, family: isIP(address) })) : found[0], isIP(found[0])),
      (error: Error) => done(error, []),
    );
  };
}

function refusal(host: string): Problem {
  return new Problem(
    "invalid",
    `${host} was not contacted: its address is private or special. To reach it, list it under "allow" in the API's settings.`,
  );
}

function listOf(ranges: string[]): BlockList {
  const list = new BlockList();

  for (const range of ranges) {
    const [address = "", bits] = range.split("/");
    if (bits === undefined) list.addAddress(address, familyOf(address));
    else if (/^\d+$/.test(bits)) list.addSubnet(address, Number(bits), familyOf(address));
    else throw new Problem("invalid", `"allow": ${range} is not a range such as 10.0.0.0/8.`);
  }

  return list;
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 4 ? "ipv4" : "ipv6";
}
