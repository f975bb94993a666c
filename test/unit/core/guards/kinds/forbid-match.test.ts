import { expect, test } from "vitest";
import { forbidMatch } from "../../../../../src/core/guards/kinds/forbid-match.ts";
import { guarded } from "../../../../support/change.ts";
import { guardTable } from "../../../../support/check-table.ts";

const code = "rule-violated";
const PATTERN = "catch\\s*\\{\\s*\\}";
const EMPTY = "run();\n} catch {\n}\n";
const change = (files) => guarded([`forbid-match: '${PATTERN}'`], files);

guardTable({
  valid: {
    "a match that was there": change({ "db/a.js": [EMPTY, `more();\n${EMPTY}`] }),
    "one match in place of another": change({ "db/a.js": [EMPTY, "catch{}"] }),
    "a rename with an edit, beside another deletion": change({
      "db/a.js": [EMPTY],
      "db/other.js": ["gone();\n"],
      "db/b.js": [undefined, `${EMPTY}x();\n`],
    }),
    "a binary": change({ "db/a.png": [undefined, `\0\0\0\u0001${EMPTY}`] }),
  },
  invalid: {
    "a match over two lines, with CRLF": [
      change({ "db/a.js": ["", EMPTY.replaceAll("\n", "\r\n")] }),
      { code, line: 2, message: "forbids this: } catch { }" },
    ],
    "a match made by deleting a line": [change({ "db/a.js": ["catch {\nlog();\n}\n", "catch {\n}\n"] }), { code }],
    "the new one of two": [change({ "db/a.js": [EMPTY, `catch{}\n${EMPTY}`] }), { code, line: 1 }],
    "a file that moves in from outside": [change({ "x/a.js": [EMPTY], "db/a.js": [undefined, EMPTY] }), { code }],
  },
});

test("a sample is refused when it has a match", () => {
  expect([EMPTY, "catch { log() }"].map((sample) => forbidMatch.refuses(PATTERN, sample))).toEqual([true, false]);
});
