import { missingHost } from "../../commands/hosting.ts";
import { Problem } from "../../commands/problem.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { lettersTo } from "../kernel/host.ts";
import type { Settings } from "../project/settings/settings.ts";
import { defaultModels, noModel } from "./providers.ts";

const DEFAULTS = "models";

/** The models of a run that names none. In a cluster, only the providers' hosts may know which keys there are. */
export class DefaultModels {
  readonly #settings: Settings;
  readonly #bus: Bus;
  readonly #own: string[];
  /** What was last heard, for while a provider's host restarts. */
  #heard: string[] = [];

  constructor(settings: Settings, bus: Bus, hostsProviders: boolean) {
    this.#settings = settings;
    this.#bus = bus;
    this.#own = defaultModels(settings);

    if (hostsProviders && this.#own.length > 0) bus.serve(DEFAULTS, async () => this.#own);
  }

  /** It rejects with `unavailable` while there is nobody to ask. */
  async get(): Promise<string[]> {
    if (this.#own.length > 0) return this.#own;

    this.#heard = await this.#bus.request<string[]>(DEFAULTS, null).catch(() => this.#heard);
    if (this.#heard.length > 0) return this.#heard;

    const isHosted = this.#bus.isServed(lettersTo("provider")) && !this.#bus.isServed(DEFAULTS);
    throw isHosted ? noModel(this.#settings) : new Problem("unavailable", missingHost("provider"));
  }
}
