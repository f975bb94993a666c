import { readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";

/**
 * Fails a run in which a file has no test that is meant to run, so that `npm test` never leaves out a whole feature.
 * It looks once a file is collected, so a test that skips itself for want of a program still counts.
 */
function reporterFor(vitest) {
  const skippedFiles = new Set();
  return {
    onTestModuleCollected(file) {
      const tests = [...file.children.allTests()];
      if (tests.length > 0 && tests.every((test) => test.options.mode !== "run"))
        skippedFiles.add(file.relativeModuleId);
    },
    onTestRunEnd() {
      // "-t" skips tests on purpose.
      for (const path of vitest.getGlobalTestNamePattern() ? [] : skippedFiles) {
        process.exitCode = 1;
        vitest.logger.error(
          `FAIL ${path}: every test in it is skipped. Give its main path a test that runs without CI=1. A test that needs a program calls skip(lacks("NAME")) in its body.`,
        );
      }
      skippedFiles.clear();
    },
  };
}

/** A plugin, since "--reporter" replaces the config's reporters. Not under test/, which kept tests take from the past. */
const everyFileHasQuickTest = {
  name: "every-file-has-quick-test",
  configureVitest: ({ vitest }) => void vitest.config.reporters.push(reporterFor(vitest)),
};

export default defineConfig({
  define: { LEDGERLINE_VERSION: JSON.stringify(readFileSync("VERSION", "utf8").trim()) },
  plugins: [everyFileHasQuickTest],
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/real/**"],
    globalSetup: "test/support/global-setup.ts",
    testTimeout: 120_000,
    // The default of one second would fail on a busy machine.
    expect: { poll: { timeout: 100_000 } },
    // Most of the time goes to git and the CLI, in processes of their own.
    maxWorkers: "100%",
    isolate: false,
  },
});
