const TEST_FOLDER =
  /(?:^|\/)(?:t|tests?|specs?|e2e|testdata|fixtures|__(?:tests|snapshots|mocks|fixtures)__|[\w.]+\.Tests?)\//i;
const TEST_NAME =
  /(?:^|[/._-])(?:tests?|spec|conftest)\.[^/]+$|(?:^|\/)test[_-][^/]+$|[a-z\d](?:Tests?|Spec|IT)\.\w+$|\.(?:bats|snap)$/;

/** Whether a path is, by the usual conventions, a test or something that tests use. */
export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_NAME.test(path);
}
