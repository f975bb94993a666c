import { guarded } from "../../../../support/change.ts";
import { guardTable } from "../../../../support/check-table.ts";

const code = "rule-violated";
const TEXT = "forbid-text: DROP";
const OLD = "The first line of the file\nThe second line of the file\nDROP old\n";

/** The rule over `db` becomes one whose guard reaches `to`. */
const moving = (guard, files, to = "sql", later = guard) =>
  guarded([guard], files, { rulesAfter: guarded([`${later}\n    in: [${to}]`], {}).enforcement.rules });
const move = (text) => ({ "db/a": [OLD], "sql/a": [undefined, text] });

guardTable({
  valid: {
    "old lines that move": moving(TEXT, move(OLD)),
    "old matches that move": moving("forbid-match: DROP", move(`${OLD}More\n`)),
    "files that move under a rule against adding": moving("forbid: add", move(OLD)),
    "a rule that is only widened": moving(TEXT, { "db/a": [OLD], "sql/b": ["x", "DROP b"] }, "db, sql"),
    "a move to where the rule doesn't follow": moving(TEXT, move(`${OLD}DROP new\n`), "other"),
  },
  invalid: {
    "a new line": [moving(TEXT, move(`${OLD}DROP new\n`)), { code, path: "sql/a", line: 4, movedFrom: "db/a" }],
    "a new match": [moving("forbid-match: DROP", move(`${OLD}DROP new\n`)), { code, path: "sql/a", line: 4 }],
    "a new file": [
      moving("forbid: add", { ...move(OLD), "sql/b": [undefined, "b"] }),
      { code, path: "sql/b", message: "forbids adding this file" },
    ],
    "a file that is rewritten as it moves": [moving(TEXT, move("DROP new\n")), { code, path: "sql/a" }],
    "a rule that keeps its old place too": [moving(TEXT, move(`${OLD}DROP new\n`), "db, sql"), { code, line: 4 }],
    "a pattern that is rewritten as it moves": [
      moving(TEXT, move(`${OLD}DROP new\n`), "sql", "forbid-text: DROP TABLE"),
      { code, line: 4, fix: "Land the rule first" },
    ],
  },
});
