import { goTestsIn } from "./go.ts";
import { JAVASCRIPT } from "./runner.ts";

const NEVER_RUN =
  /(?:^|\/)(?:node_modules|testdata|fixtures?|__(?:snapshots|mocks|fixtures)__)\/|\.(?:snap|d\.[cm]?ts)$/;
const NAMED_AS_TEST = /(?:^|[/._-])(?:tests?|spec)\.\w+$|(?:^|\/)test[_-][^/]+$/;
const IN_TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|e2e|__tests__)\//;
const JAVASCRIPT_TEST =
  /^[ \t]*(?:await )?(?:\w+\.)?(?:[xf]?(?:it|describe)|x?test|tape|suite|specify)(?:\.\w+)*\s*[(`]/m;

/** Languages that have no runner of their own here: their files, and what declares a test. */
const OTHER_LANGUAGES: readonly [files: RegExp, test: RegExp][] = [
  [/\.(?:java|kts?|scala|groovy)$/, /^\s*@(?:[\w.]+\.)?\w*Test\b/m],
  [/\.(?:cs|fs)$/, /^\s*\[<?(?:Fact|Theory|Test|TestCase|TestMethod)\b/m],
  [/(?:_(?:test|spec)|(?:^|\/)test_[^/]+)\.rb$/, /^\s*(?:def test_|(?:it|test|specify|scenario)\b)/m],
  [/Test\.php$/, /function test|#\[Test\]|@test\b|^\s*(?:it|test)\(/m],
  [/_test\.(?:exs|dart)$/, /^\s*test/m],
  [/\.swift$/, /^\s*(?:func test\w*\(|@Test\b)/m],
  [/\.(?:c|cc|cpp|cxx)$/, /^\s*TEST(?:_[FP]|_CASE)?\(/m],
  [/\.bats$/, /^\s*@test /m],
  [/\.t$/, /\bTest2?::/],
  [/\.(?:sh|bash|zsh)$/, /^\s*(?:test_expect_success |(?:function )?test_\w+ ?\(\))/m],
];

export function declaresJavascriptTest(text: string): boolean {
  return JAVASCRIPT_TEST.test(text);
}

/** Whether, by its language's conventions, a runner would run this file. A helper, fixture or snapshot is not run. */
export function holdsTestsByConvention(path: string, text: string): boolean {
  if (NEVER_RUN.test(path)) return false;
  if (path.endsWith(".go")) return path.endsWith("_test.go") && goTestsIn(text).length > 0;
  if (path.endsWith(".rs")) return /^\s*#\[(?:\w+::)*(?:test|rstest|test_case)\b/m.test(text);
  if (path.endsWith(".py"))
    return (
      /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests?)\.py$/.test(path) &&
      /^\s*(?:(?:async )?def test|class \w*Test)/m.test(text)
    );
  if (JAVASCRIPT.test(path))
    return (
      /\.(?:test|spec)\.\w+$/.test(path) ||
      ((NAMED_AS_TEST.test(path) || IN_TEST_FOLDER.test(path)) && declaresJavascriptTest(text))
    );
  return OTHER_LANGUAGES.some(([files, test]) => files.test(path) && test.test(text));
}
