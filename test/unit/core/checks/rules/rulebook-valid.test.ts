import { rulebookValid } from "../../../../../src/core/checks/rules/rulebook-valid.ts";
import { ruleState } from "../../../../support/change.ts";
import { checkTable } from "../../../../support/check-table.ts";

const RULE = ".agents/rules/data.md";
const PLAIN = "Never lose a row.\n";
const SOURCED = `---\nfrom: [INC-A]\n---\n${PLAIN}`;
const BROKEN = { [RULE]: "---\npahts: [db]\n---\n" };
const SHOP = { "shop/project.md": "---\nhas_rules: true\n---\n" };
const drift = { code: "rule-drift", severity: "warning" };
const source = { code: "rule-source", severity: "warning" };
const claim = (text) => `---\nby: agent\ntopic: replica\nclaim: ${text}\n---\n`;
const becomes = (texts, cited) => ({ rulebook: { result: ruleState(texts, cited), before: [], keepsIndexes: false } });
const guards = (...items) => ({ [RULE]: `---\nenforce:\n${items.map((item) => `  - ${item}\n`).join("")}---\n` });
const LICENSED = { [RULE]: `<!-- MIT -->\n${guards("forbid: edit")[RULE]}` };
const SLASHES = "forbid-text: /api/";
const WIDE = `{ forbid: edit, in: ["db/${"{a,b}".repeat(11)}"] }`;
const edited = (before, after) => ({ rulebook: { result: ruleState(after), before: [ruleState(before)] } });
const invalid = (message) => ({ code: "rule-invalid", message });

checkTable(rulebookValid, {
  valid: {
    "a new rule": becomes({ [RULE]: PLAIN }),
    "a project's rule with a name of its own": becomes({
      [RULE]: PLAIN,
      ...SHOP,
      "shop/.agents/rules/tone.md": "Be kind.\n",
    }),
    "a rule from an active entry": becomes({ [RULE]: SOURCED }, { "INC-A": { status: "active" } }),
    "a rule that was broken before": { rulebook: { result: ruleState(BROKEN), before: [ruleState(BROKEN)] } },
    "samples that hold": becomes(guards("{ forbid-text: DROP, catches: [DROP it], spares: [drop it] }")),
    "samples that two patterns catch between them": becomes(guards("{ forbid-text: [a, b], catches: [a, b] }")),
    "a new guard beside a doubtful one that has landed": edited(guards(SLASHES), guards(SLASHES, "forbid: edit")),
    "new words in a rule whose guard was never read": edited(LICENSED, { [RULE]: `${LICENSED[RULE]}More.\n` }),
    "the repair of such a rule": edited(LICENSED, guards("forbid: edit")),
    "comments after a guard's settings": becomes(guards("forbid: edit # frozen\n    level: warn # for now")),
    "marks that YAML keeps": becomes(
      guards("verify: '! grep -q A b'", "verify: make && ! ls a", "forbid-text: '[0-9]'"),
    ),
    "lists of patterns": becomes(guards("forbid-text: [TODO]", "forbid-text: [a-b, c-d]", "forbid-text: [no-op]")),
    "an anchor that is used": becomes(guards("forbid-text: &word TODO", "forbid-match: *word")),
    "another tool's level": becomes({ [RULE]: `---\nlevel: high\n---\n${PLAIN}` }),
    "a tip with no rules": { tip: {} },
    "a new guard beside a landed glob that is past a limit": edited(guards(WIDE), guards(WIDE, "forbid: add")),
  },
  invalid: {
    "a guard's glob that is past a limit": [becomes(guards(WIDE)), invalid("over 1,024 ways")],
    "a comment that takes a rule's guard away": [edited(guards("forbid: edit"), LICENSED), invalid("no front matter")],
    "a repair that fails in another way": [edited(BROKEN, LICENSED), invalid("no front matter")],
    "a comment that switches a project's rules off": [
      becomes({ "shop/project.md": `<!-- MIT -->\n${SHOP["shop/project.md"]}`, "shop/.agents/rules/a.md": PLAIN }),
      { code: "rule-drift", message: "where it is not read" },
    ],
    "a command whose ! YAML drops": [
      becomes(guards("verify: ! grep -rq SECRET web")),
      { ...invalid('drops the `!` at the start of "verify"'), line: 3, severity: "error" },
    ],
    "an exclusion whose ! YAML drops": [
      becomes({ [RULE]: "---\npaths:\n  - src\n  - ! src/a\n---\n" }),
      invalid("`!`"),
    ],
    "a pattern whose first word YAML drops": [becomes(guards("forbid-text: &nbsp; x")), invalid("`&nbsp;`")],
    "a class that YAML takes for a list": [becomes(guards("forbid-text: [0-9a-f]")), invalid("`[0-9a-f]` for a list")],
    "a class of signs": [becomes(guards("forbid: edit", "forbid-text: [“”]")), { ...invalid("for a list"), line: 4 }],
    "a setting that is not indented": [
      becomes(guards("forbid: edit\nlevel: warn")),
      invalid('"level" is not indented'),
    ],
    "a misspelt key": [
      becomes(BROKEN),
      { code: "rule-invalid", line: 2, message: 'Did you mean "paths"', fix: "Fix the file" },
    ],
    "a pattern that can take for ever": [
      becomes({ [RULE]: "---\nenforce:\n  - forbid-text: '(a+)+$'\n---\n" }),
      { code: "rule-invalid", message: "can take for ever" },
    ],
    "a sample that is not caught": [
      becomes(guards("{ forbid-text: DROP, catches: [DROP, drop it] }")),
      invalid('accepts "drop it", which is under "catches"'),
    ],
    "a sample that is not spared": [
      becomes(guards("{ forbid-text: DROP, spares: DROPLET }")),
      invalid('refuses "DROPLET", which is under "spares"'),
    ],
    "a sample beside no pattern": [becomes(guards("{ forbid: edit, catches: a }")), invalid('nothing beside "forbid"')],
    "exceptions beside a command": [becomes(guards("{ verify: make, exceptions: true }")), invalid('beside "verify"')],
    "a guard that leaves its folder": [
      becomes(guards("{ forbid: edit, in: ../a }")),
      invalid("outside its own folder"),
    ],
    "a doubtful pattern beside one that has landed": [
      edited(guards(SLASHES), guards(SLASHES, "forbid-text: /debugger/")),
      invalid("/debugger/ looks for its slashes too"),
    ],
    "an unreadable note": [
      becomes({ ".agents/knowledge/a.md": "---\nalways: maybe\n---\n" }),
      { code: "rule-invalid", severity: "warning" },
    ],
    "a project's rule with the workspace's name": [
      becomes({ [RULE]: PLAIN, ...SHOP, [`shop/${RULE}`]: PLAIN }),
      { code: "rule-override", message: `the topic of ${RULE}` },
    ],
    "a project's rule without its flag": [
      becomes({ [`shop/${RULE}`]: PLAIN }),
      { ...drift, path: "shop/project.md", message: 'count only with "has_rules: true"' },
    ],
    "a flag without rules": [becomes(SHOP), { ...drift, message: "has no rule documents" }],
    "a rule from no entry": [becomes({ [RULE]: SOURCED }), { ...source, message: "no entry has that ID" }],
    "a rule from a withdrawn entry": [
      becomes({ [RULE]: SOURCED }, { "INC-A": { status: "withdrawn", successor: "INC-B" } }),
      { ...source, message: "INC-B has withdrawn" },
    ],
    "a stale trigger index": [
      { rulebook: { ...becomes({ [RULE]: PLAIN }).rulebook, keepsIndexes: true } },
      { code: "index-stale", path: ".agents/rules.md" },
    ],
    "a stale trigger index at the tip": [
      { tip: { rules: ruleState({ [RULE]: PLAIN }) } },
      { code: "rule-drift", fix: "ledgerline index --stage" },
    ],
    "findings that disagree at the tip": [
      {
        tip: { rules: ruleState({ ".agents/knowledge/a.md": claim("Slow"), ".agents/knowledge/b.md": claim("Fast") }) },
      },
      { code: "finding-conflict", severity: "warning", message: 'Findings on "replica" contradict' },
    ],
  },
});
