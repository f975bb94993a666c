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

/** It is a plugin, since "--reporter" would replace a reporter of the config's. */
export const everyFileHasQuickTest = {
  name: "every-file-has-quick-test",
  configureVitest: ({ vitest }) => void vitest.config.reporters.push(reporterFor(vitest)),
};
