import { ruleDead } from "../../../../../src/core/checks/rules/rule-dead.ts";
import { deadPathsAmong, pathsInUse } from "../../../../../src/core/model/rules/dead-paths.ts";
import { ruleState } from "../../../../support/change.ts";
import { checkTable } from "../../../../support/check-table.ts";

const FILES = ["src/a.ts", "src/db/Makefile", "list/a.md", "services/pay/migrations/1.sql", "shop/web/a.css"];
const rule = (yaml, project = "") => ({
  deadPaths: deadPathsAmong(
    pathsInUse(ruleState({ [`${project}.agents/rules/a.md`]: `---\n${yaml}\n---\n` }).book.documents),
    FILES,
  ),
});
const NO_ADDING = "\nenforce:\n  - forbid: [add]";
const dead = (message, more) => ({ code: "rule-dead", severity: "warning", message, ...more });

checkTable(ruleDead, {
  valid: {
    "paths with files": rule("paths: [src, 'services/*/migrations', '*.css']"),
    "no paths": rule("title: A"),
    "a project's own folder": rule("paths: [web]", "shop/"),
    "an exclusion of nothing": rule("paths: [src, '!**/fixtures']"),
    "a folder that must stay empty": rule(`paths: [dist, '*.orig']${NO_ADDING}`),
  },
  invalid: {
    "swapped letters": [rule("paths: [scr/**]"), dead('Did you mean "src/**"?', { path: ".agents/rules/a.md" })],
    "the same at the tip": [{ tip: rule("paths: [scr/**]") }, dead('"scr/**" matches no file')],
    "a slip after a star": [rule("paths: ['services/*/migration']"), dead('"services/*/migrations"?')],
    "another case": [rule("paths: [Src]"), dead('"src"?')],
    "a name that is deeper": [rule("paths: [Makefile]"), dead('"**/Makefile"?')],
    "an extension alone": [rule("paths: [.sql]"), dead('"*.sql"?')],
    "a project's path from the top": [rule("paths: [shop/web]", "shop/"), dead('"web"?')],
    "a guard's own path": [
      rule("enforce:\n  - forbid: [edit]\n    in: [nowhere]"),
      dead('"nowhere"', { meant: undefined }),
    ],
    "a slip where adding is forbidden": [rule(`paths: ['scr/**/*.js']${NO_ADDING}`), dead('"src/**/*.js"?')],
    "a regular expression": [rule(`paths: ['^src/.*$']${NO_ADDING}`), dead("does not look like a glob")],
    "all of it excluded": [rule("paths: [list, '!*.md']"), dead('a "!" beside it')],
    "two paths in one": [rule("paths: src lib"), dead("one name", { advice: "[src, lib]" })],
    "a path that was emptied": [
      { deadPaths: [{ path: "a.md", glob: "db", cause: "emptied" }] },
      dead("after this change"),
    ],
  },
});
