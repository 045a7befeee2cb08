import type { Reporter, TestModule } from "vitest/node";

/** No package of that server can be installed in CI. */
const EXEMPT = "the EventStoreDB log, against a real server";

/** Names each suite that was skipped. With TROUPE_TEST_ALL set, a skip of any but the exempt one fails the run. */
export default class Skips implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]) {
    const skipped = modules.flatMap((module) => [...module.children.allTests("skipped")]);
    const names = new Set(skipped.map((test) => test.fullName.split(" > ")[0]));

    for (const name of names) console.log(`Skipped: ${name}`);

    names.delete(EXEMPT);
    if (names.size > 0 && process.env.TROUPE_TEST_ALL) process.exitCode = 1;
  }
}
