/** Comments and literals, whose brackets don't count, and then the marks that do. */
const TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|\b[bc]?r(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:\\u\{\w+\}|\\x\w\w|\\.|[^'\\])'|#!?\[|[[\]{}();]/gu;
const TEST_ATTRIBUTE = /^#\[\s*(?:cfg\(\s*(?:all\(\s*)?test\b|(?:\w+::)*(?:rs)?test\b)/;
const ONLY_TESTS = /^(?!(?:.*\/)?src\/)(?:.*\/)?tests\/|(?:^|\/)src\/(?:.*\/)?tests?(?:\.rs$|\/)/;

/** Splits a file's top-level items into the code, and those that only tests compile. */
function splitItems(source: string): { code: string; tests: string } {
  const parts = { code: "", tests: "" };
  let [start, depth, isTest, inAttribute] = [0, 0, false, false];
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (depth === 0 && token.startsWith("#")) {
      isTest ||= TEST_ATTRIBUTE.test(source.slice(index, index + 100));
      inAttribute = token === "#![";
    }
    if (/^(?:#!?\[|[[{(])$/.test(token)) depth++;
    if (/^[\]})]$/.test(token)) depth--;
    // An inner attribute or comment belongs to the file, not to the item below it.
    const endsItem = token === ";" || token === "}" || (token === "]" && inAttribute) || token.startsWith("//!");
    const end = index + token.length;
    if (depth > 0 || !endsItem || (token === "}" && source[end] === ";")) continue;
    parts[isTest ? "tests" : "code"] += source.slice(start, end);
    [start, isTest, inAttribute] = [end, false, false];
  }
  return { ...parts, code: parts.code + source.slice(start) };
}

/** For a Rust file that holds code: the code of one text, with the tests of another. Undefined for any other file. */
export function withInlineTests(path: string, code: string, tests: string): string | undefined {
  if (!path.endsWith(".rs") || ONLY_TESTS.test(path)) return undefined;
  const [own, wanted] = [splitItems(code), splitItems(tests).tests];
  return own.tests === wanted ? code : `${own.code.trimEnd()}\n${wanted}\n`;
}
