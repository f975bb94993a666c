/** How one language declares a test, and how a test is switched off there. The strings are parts of patterns. */
export interface TestLanguage {
  files: RegExp;
  /** Matches a test's declaration, from the line's first word to the end of the test's name. */
  test: RegExp;
  /** Like `test`, for a suite. */
  suite?: RegExp;
  /** The annotation that must be above a declaration to make it a test. */
  mark?: string;
  /** The markers that skip a test: above its declaration, and just after its name. */
  skipAbove?: string;
  skipAfter?: string;
  /** A marker such as `.only`, which on any other test of the file skips this one. */
  focus?: string;
  hasBlockComments?: true;
  /** Where the tests start, in a file that also holds the code. */
  inlineTests?: RegExp;
}

const raw = String.raw;
const TITLE = raw`(?<quote>["'\x60])(?:\\.|(?!\k<quote>)[^\\\n])+\k<quote>`;
const pattern = (source: string): RegExp => new RegExp(`^(?:${source})`);
const MODIFIERS = "(?:(?:public|private|protected|internal|static|final|async|suspend|sealed|partial) )*";

const TEST_LANGUAGES: readonly TestLanguage[] = [
  {
    files: /\.[cm]?[jt]sx?$/,
    test: pattern(
      raw`(?:await )?(?:(?:t|tap|Deno|QUnit)\.)?(?:test|it|specify)(?:\.(?:serial|concurrent|sequential))?\(\s*${TITLE}`,
    ),
    suite: pattern(raw`(?:test\.)?(?:describe|suite|context)\(\s*${TITLE}`),
    skipAfter: raw`\s*,\s*\{[^}]*\b(?:skip|todo)\b|.*\s*\w+\.skip\(\)`,
    focus: raw`^[ \t]*(?:[\w.]+\.only[.(]|f(?:it|describe)\(["'])`,
    hasBlockComments: true,
  },
  {
    files: /\.py$/,
    test: /^(?:async )?def test\w*\(/,
    suite: /^class \w+[(:]/,
    skipAbove: raw`@[\w.]*(?:skip|xfail|expectedFailure)`,
    skipAfter: raw`.*\s*(?:pytest\.skip|self\.skipTest)\(`,
  },
  {
    files: /\.go$/,
    test: pattern(raw`func (?:\(\w+ \*?\w+\) )?(?:Test|Fuzz|Example)\w*\(|\w+\.Run\(\s*${TITLE}`),
    skipAfter: raw`.*\s*\w+\.Skip`,
    hasBlockComments: true,
  },
  {
    files: /\.rs$/,
    test: /^(?:pub )?(?:async )?fn \w+\(/,
    mark: raw`#\[[\w:]*test`,
    skipAbove: raw`#\[ignore`,
    hasBlockComments: true,
    inlineTests: /^#\[cfg\(test\)\]\s*mod \w+ \{/m,
  },
  {
    files: /\.rb$/,
    test: pattern(raw`def test_\w+[?!]?|(?:it|test|specify|scenario)[ (]${TITLE}`),
    suite: pattern(raw`(?:RSpec\.)?(?:describe|context|feature)[ (](?:${TITLE}|[A-Z][\w:]*)`),
    skipAfter: raw`.*(?::skip|\bskip:)|.*\n\s*(?:skip|pending)\b`,
  },
  {
    files: /\.(?:java|kts?)$/,
    test: pattern(raw`(?:@\w+ )*${MODIFIERS}(?:void|fun) (?:\w+|\x60[^\x60\n]+\x60) ?\(`),
    suite: pattern(raw`${MODIFIERS}class \w+`),
    mark: raw`@\w*Test`,
    skipAbove: "@(?:Disabled|Ignore)",
    hasBlockComments: true,
  },
  {
    files: /\.cs$/,
    test: pattern(raw`${MODIFIERS}(?:void|Task|ValueTask) \w+\(`),
    suite: pattern(raw`${MODIFIERS}class \w+`),
    mark: raw`\[\w*(?:Fact|Theory|Test)`,
    skipAbove: raw`\[.*\b(?:Ignore\b|Explicit\b|Skip ?=)`,
    hasBlockComments: true,
  },
  {
    files: /\.php$/,
    test: pattern(raw`${MODIFIERS}function test\w*\(|(?:it|test)\(\s*${TITLE}`),
    skipAfter: raw`.*\s*\{?\s*\S*markTest(?:Skipped|Incomplete)`,
    hasBlockComments: true,
  },
  {
    files: /\.php$/,
    test: pattern(raw`${MODIFIERS}function \w+\(`),
    mark: raw`(?:#\[Test\]|/?\*+ @test)`,
    skipAfter: raw`.*\s*\{?\s*\S*markTest(?:Skipped|Incomplete)`,
    hasBlockComments: true,
  },
  {
    files: /\.(?:sh|bash|bats|zsh)$/,
    test: pattern(raw`(?:@test|test_expect_success|It) ${TITLE}|(?:function )?test\w+ ?\(\)`),
    skipAfter: raw`.*\n\s*(?:skip|startSkipping)\b`,
  },
];

export function languagesOf(path: string): TestLanguage[] {
  return TEST_LANGUAGES.filter(({ files }) => files.test(path));
}

/** Where a file holds both code and tests: the code of `before` with the tests of `after`. Otherwise undefined. */
export function withNewInlineTests(path: string, before: string, after: string): string | undefined {
  const start = languagesOf(path)[0]?.inlineTests;
  if (!start?.test(after)) return undefined;
  const [code, tests] = [before.search(start), after.search(start)];
  return (code < 0 ? `${before}\n` : before.slice(0, code)) + after.slice(tests);
}
