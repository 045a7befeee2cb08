const FOLDERS = ["test/", "tests/", "spec/", "__tests__/", "__mocks__/", "__snapshots__/", "testdata/"];

const JAVASCRIPT = [
  "*.{test,spec}.*",
  "{test,test-*,*-test,*_test}.{js,cjs,mjs,ts,cts,mts}",
  "{jest,vitest,playwright,cypress,ava}.{config,setup,workspace}.*",
  "karma.conf.*",
  ".mocharc*",
];
const PYTHON = [
  "test_*.py",
  "*_test.py",
  "tests.py",
  "conftest.py",
  "pytest.{ini,toml}",
  ".pytest.{ini,toml}",
  "tox.ini",
  "noxfile.py",
];
const GO = ["*_test.go"];
const RUST = ["tests.rs", "nextest.toml"];
const RUBY = ["*_{spec,test}.rb", ".rspec"];
/** Its tests are in src/test/. With case ignored, "*Test.java" would cover Latest.java too. */
const JAVA = ["junit-platform.properties", "testng.xml"];

/** Running Python's tests fills these, and not every project ignores them. */
const EXEMPT = ["!__pycache__/", "!.venv/", "!venv/", "!.tox/", "!.nox/"];

/** The files that say what these programs run. */
const SCRIPTS = [
  { programs: ["npm", "pnpm", "yarn"], globs: ["package.json", ".npmrc"] },
  { programs: ["make", "gmake"], globs: ["Makefile", "GNUmakefile"] },
];

/** A shell script that is run is the check itself. In another language, a script may as well be the work. */
const SHELL_SCRIPT = /(?:^|[;&|(])\s*(?:(?:ba|da|z)?sh\s+)?(?:\.\/)?([\w./-]+\.(?:ba)?sh)(?![\w./-])/g;
const CHECKER = /(?:^|\s)(?:\.\/)?((?:[\w.-]+\/)*(?:check|verify|validate)[\w-]*\.\w+)(?![\w./-])/g;

/** The globs that `until` protects when the agent's file gives none. */
export function defaultProtected(command: string): string[] {
  const words = command.split(/[\s;&|()`"']+/).map((word) => word.slice(word.lastIndexOf("/") + 1));
  const scripts = SCRIPTS.filter(({ programs }) => programs.some((program) => words.includes(program)));
  const named = [...command.matchAll(SHELL_SCRIPT), ...command.matchAll(CHECKER)].map(([, path]) => `/${path}`);
  const runs = [...scripts.flatMap(({ globs }) => globs), ...new Set(named.filter((glob) => !/^\/\/|\.\./.test(glob)))];

  return [FOLDERS, JAVASCRIPT, PYTHON, GO, RUST, RUBY, JAVA, runs, EXEMPT].flat();
}
