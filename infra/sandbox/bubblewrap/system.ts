// What every command may read: the system's programs, and the toolchains on its PATH.
import { realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { holds } from "./paths.ts";

const PROGRAMS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];

/** Not all of /etc, which holds passwords and private keys. */
const SETTINGS = [
  ["alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "os-release", "debian_version", "fonts", "mime.types"],
  ["passwd", "group", "nsswitch.conf", "localtime", "timezone", "locale.alias", "terminfo"],
  ["hosts", "host.conf", "resolv.conf", "gai.conf", "services", "protocols"],
  ["ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"],
  ["pki/tls/certs", "pki/tls/cert.pem", "pki/ca-trust"],
  ["java", "maven/m2.conf", "maven/logging", "perl", "php", "python3", "R"],
  [8, 11, 17, 21, 25].map((version) => `java-${version}-openjdk`),
].flat();

/** What programs need from beside their folder, by its name. Never its whole parent, which may hold credentials. */
const BESIDE = new Map([
  ["bin", ["lib", "lib64", "libexec", "include", "pyvenv.cfg"]],
  ["shims", ["bin", "libexec", "versions", "version", "installs", "plugins", "pyenv.d", "rbenv.d"]],
]);

/** The same, by the name of the parent. */
const MANAGERS = new Map([
  [".cargo", ["registry", "../.rustup"]],
  [".volta", ["tools"]],
  [".linuxbrew", ["Cellar", "opt"]],
  ["go", ["pkg", "src", "go.env", "VERSION"]],
]);

const SHARED = ["/tmp", "/run", "/var/tmp", "/var/run", "/etc"];

interface Surroundings {
  path: string;
  home: string;
  writable: readonly string[];
}

/** Some of these do not exist. */
export async function systemPaths({ path, home, writable }: Surroundings): Promise<string[]> {
  const isOwn = (folder: string): boolean => writable.some((own) => holds(own, folder));
  const isTooWide = (folder: string): boolean => [home, ...SHARED, ...writable].some((kept) => holds(folder, kept));

  // A command could turn a folder of its own into a link to anywhere.
  const named = [...path.split(":").filter(isAbsolute), dirname(process.execPath)].map((folder) => resolve(folder));
  const folders = await Promise.all(named.filter((folder) => !isOwn(folder)).map(withTarget));

  const toolchains = folders
    .filter((names) => !names.some(isTooWide))
    .flatMap((names) => names.flatMap(withNeeds))
    .filter((folder) => !isOwn(folder) && !isTooWide(folder));

  const paths = [...new Set([...PROGRAMS, ...SETTINGS.map((name) => `/etc/${name}`), process.execPath, ...toolchains])];
  return paths.filter((path) => !paths.some((other) => other !== path && holds(other, path)));
}

function withTarget(folder: string): Promise<string[]> {
  return realpath(folder).then(
    (target) => [folder, target],
    () => [],
  );
}

function withNeeds(folder: string): string[] {
  const parent = dirname(folder);
  const needs = [...(BESIDE.get(basename(folder)) ?? []), ...(MANAGERS.get(basename(parent)) ?? [])];

  return [folder, ...needs.map((name) => join(parent, name))];
}
