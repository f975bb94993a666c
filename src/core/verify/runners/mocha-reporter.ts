/**
 * A script that runs inside Mocha, and writes its report beside itself.
 * Mocha's own reports join a test's groups with spaces, and leave out the tests that a failed hook kept from running.
 */
export const MOCHA_REPORTER = `module.exports = function (runner) {
  const results = new Map();
  const note = (test, outcome, error) =>
    results.set(test, { file: test.file, name: test.titlePath().join(" > "), outcome, message: error && String(error) });
  runner.on("pass", (test) => note(test, "passed"));
  runner.on("pending", (test) => note(test, "skipped"));
  runner.on("fail", (failed, error) => {
    if (failed.type === "test") note(failed, "failed", error);
    else if (failed.parent) failed.parent.eachTest((test) => results.has(test) || note(test, "failed", error));
  });
  runner.on("end", () => require("fs").writeFileSync(__filename + ".json", JSON.stringify([...results.values()])));
};
`;
