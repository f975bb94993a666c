import { matchesPath } from "../../../lib/formats/globs/glob.ts";
import type { Policy } from "../config/schema.ts";
import { inProject } from "./locations.ts";

const TEST_FOLDER =
  /(?:^|\/)(?:t|tests?|specs?|e2e|testdata|fixtures|__(?:tests|snapshots|mocks|fixtures)__|[\w.]+\.Tests?)\//i;
const TEST_NAME =
  /(?:^|[/._-])(?:tests?|spec|conftest)\.[^/]+$|(?:^|\/)test[_-][^/]+$|[a-z\d](?:Tests?|Spec|IT)\.\w+$|\.(?:bats|snap)$/;

/**
 * Names that code has as often as tests do, such as `ab-test.ts`. Taken for a test, such a file would be replaced by its
 * old version when a kept test runs, which would hide a bug in it.
 */
const MAY_BE_CODE = /^(?!.*(?:(?:^|\/)tests?|\.(?:tests?|spec)|_test)\.(?:\w+\.)?\w+$).*\.(?:[cm]?[jt]sx?|go)$/;

/** Whether a path is, by the usual conventions, a test or something that tests use. */
export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || (TEST_NAME.test(path) && !MAY_BE_CODE.test(path));
}

/** The test files that the config names, from the top of the repository. */
export function testGlobsOf({ tests }: Policy): string[] {
  return tests.flatMap(({ in: folder = "", files = [] }) => files.map((glob) => inProject(folder, glob)));
}

/** Whether a path goes with the tests, when they are run on other code. */
export function isTestSide(policy: Policy, path: string): boolean {
  return isTestPath(path) || matchesPath(testGlobsOf(policy), path);
}
